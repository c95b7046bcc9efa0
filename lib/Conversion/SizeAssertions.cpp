// What gk checks of dynamic sizes and linalg assumes, as `cf.assert` ops.

#include "SizeAssertions.h"

#include "Dialect/Origin.h"
#include "Dialect/SizeRule.h"
#include "Dialect/Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

namespace {

class Assertions {
public:
  explicit Assertions(Operation *op) : op(op), ir(op->getLoc(), op) {}

  void require(const SizeRequirement &requirement) {
    using enum SizeRequirement::Kind;
    const SizeFormulas &sizes = requirement.sizes;
    Value holds;
    if (requirement.kind == Equal)
      holds = testEqual(listFactors(sizes[0]), listFactors(sizes[1]));
    else if (requirement.kind == BroadcastTo)
      holds = testBroadcast(findSource(sizes[0]), findSource(sizes[1]));
    else if (requirement.kind == Within)
      holds = testWithin(findSource(sizes[0]), findSource(sizes[1]), findSource(sizes[2]),
                         sizes[3].number);
    if (holds && !matchPattern(holds, m_One()))
      cf::AssertOp::create(ir, holds, (getOrigin(op) + ": " + requirement.complaint).str());
  }

private:
  using Predicate = arith::CmpIPredicate;

  Value index(int64_t number) { return arith::ConstantIndexOp::create(ir, number); }
  Value materialize(SizeSource size) {
    if (!size.value)
      return index(size.number);
    return size.value.getType().isIndex() ? size.value
                                          : tensor::DimOp::create(ir, size.value, size.number);
  }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return ir.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }

  template <typename Op>
  Value combine(Value start, ArrayRef<SizeSource> sizes) {
    for (SizeSource size : sizes)
      start = ir.createOrFold<Op>(start, materialize(size));
    return start;
  }

  SizeSource findSource(const SizeFormula &size) {
    SmallVector<SizeSource> parts;
    for (const SizeFormula &part : size.operands)
      parts.push_back(findSource(part));
    switch (size.kind) {
    case SizeFormula::Kind::Number:
      return {nullptr, size.number};
    case SizeFormula::Kind::Axis:
      return findSizeSource(size.value, size.number);
    case SizeFormula::Kind::Index:
      return findSizeSource(size.value);
    case SizeFormula::Kind::Sum:
      return {combine<arith::AddIOp>(index(0), parts)};
    case SizeFormula::Kind::Product:
      return {combine<arith::MulIOp>(index(1), parts)};
    case SizeFormula::Kind::Blocks:
      break;
    }
    Value covered = combine<arith::MaxSIOp>(index(0), parts);
    return {ir.createOrFold<arith::CeilDivSIOp>(covered, index(size.number))};
  }

  SmallVector<SizeSource> listFactors(const SizeFormula &size) {
    SmallVector<SizeSource> factors;
    for (const SizeFormula &factor :
         size.kind == SizeFormula::Kind::Product ? ArrayRef(size.operands) : ArrayRef(size))
      factors.push_back(findSource(factor));
    return factors;
  }

  // Each test gives null if it is known to pass.

  Value testEqual(ArrayRef<SizeSource> lhs, ArrayRef<SizeSource> rhs) {
    if (lhs == rhs)
      return {};
    Value first = combine<arith::MulIOp>(materialize(lhs.front()), lhs.drop_front());
    Value second = combine<arith::MulIOp>(materialize(rhs.front()), rhs.drop_front());
    return compare(Predicate::eq, first, second);
  }

  Value testBroadcast(SizeSource from, SizeSource to) {
    if (from == to || from == SizeSource{nullptr, 1})
      return {};
    Value size = materialize(from), repeats = compare(Predicate::eq, size, index(1));
    return ir.createOrFold<arith::OrIOp>(repeats, compare(Predicate::eq, size, materialize(to)));
  }

  Value testWithin(SizeSource size, SizeSource count, SizeSource start, int64_t step) {
    if (start == SizeSource{nullptr, 0} && step == 1 && size == count)
      return {};
    Value first = materialize(start), length = materialize(size), taken = materialize(count);
    Value steps = ir.createOrFold<arith::SubIOp>(taken, index(1));
    Value last =
        ir.createOrFold<arith::AddIOp>(first, ir.createOrFold<arith::MulIOp>(steps, index(step)));
    // As unsigned numbers, negative ones are past the end too.
    Value furthest =
        ir.createOrFold<arith::MaxUIOp>(steps, ir.createOrFold<arith::MaxUIOp>(first, last));
    Value isEmpty = compare(Predicate::eq, taken, index(0));
    return ir.createOrFold<arith::OrIOp>(isEmpty, compare(Predicate::ult, furthest, length));
  }

  Operation *op;
  ImplicitLocOpBuilder ir;
};

} // namespace

void gk::assertSizes(Operation *op) {
  if (std::optional<SizeRule> rule = SizeRule::of(op))
    for (const SizeRequirement &requirement : rule->getRequirements())
      Assertions(op).require(requirement);
}

void gk::assertSameShape(Operation *op, Value lhs, Value rhs) {
  for (auto [size, other] : llvm::zip_equal(sizesOf(lhs), sizesOf(rhs)))
    Assertions(op).require({SizeRequirement::Kind::Equal, {size, other}, "sizes differ"});
}

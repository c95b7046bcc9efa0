// What gk checks of dynamic sizes and linalg assumes, as `cf.assert` ops.

#include "SizeAssertions.h"

#include "Dialect/Origin.h"
#include "Dialect/Sizes.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

namespace {

class Assertions {
public:
  explicit Assertions(Operation *op) : op(op), ir(op->getLoc(), op) {}

  void run() {
    if (op->hasTrait<Elementwise>())
      for (Value operand : op->getOperands().drop_front())
        requireSameShape(op->getOperand(0), operand);
    TypeSwitch<Operation *>(op)
        .Case<ReshapeOp, BroadcastToOp, SliceOp, ConcatOp, ScatterOp, MatMulOp>(
            [&](auto primitive) { check(primitive); });
  }

  /// Compares every axis but `skipped`.
  void requireSameShape(Value lhs, Value rhs, int64_t skipped = -1) {
    for (int64_t axis = 0; axis < tensorType(lhs).getRank(); ++axis)
      if (axis != skipped)
        requireEqual(findSizeSource(lhs, axis), findSizeSource(rhs, axis));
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

  void require(Value holds, StringRef complaint) {
    if (!matchPattern(holds, m_One()))
      cf::AssertOp::create(ir, holds, (getOrigin(op) + ": " + complaint).str());
  }

  void requireEqual(SizeSource lhs, SizeSource rhs) {
    if (lhs == rhs)
      return;
    Value first = materialize(lhs);
    require(compare(Predicate::eq, first, materialize(rhs)), "sizes differ");
  }

  void check(ReshapeOp view) {
    auto listSizes = [](Value x) {
      SmallVector<SizeSource> sizes;
      for (int64_t axis = 0; axis < tensorType(x).getRank(); ++axis)
        if (SizeSource size = findSizeSource(x, axis); size != SizeSource{nullptr, 1})
          sizes.push_back(size);
      return sizes;
    };
    auto multiply = [&](ArrayRef<SizeSource> sizes) {
      Value count = index(1);
      for (SizeSource size : sizes)
        count = ir.createOrFold<arith::MulIOp>(count, materialize(size));
      return count;
    };
    SmallVector<SizeSource> from = listSizes(view.getInput()), to = listSizes(view);
    if (from == to)
      return;
    Value before = multiply(from);
    require(compare(Predicate::eq, before, multiply(to)), "element counts differ");
  }

  void check(BroadcastToOp view) {
    int64_t rank = view.getInput().getType().getRank(), added = view.getType().getRank() - rank;
    for (int64_t axis = 0; axis < rank; ++axis) {
      SizeSource from = findSizeSource(view.getInput(), axis);
      SizeSource to = findSizeSource(view, added + axis);
      if (from == to || from == SizeSource{nullptr, 1})
        continue;
      Value size = materialize(from), repeats = compare(Predicate::eq, size, index(1));
      require(ir.createOrFold<arith::OrIOp>(repeats, compare(Predicate::eq, size, materialize(to))),
              "sizes do not broadcast");
    }
  }

  void check(SliceOp view) {
    auto dynamicStart = view.getDynamicStarts().begin();
    for (auto [axis, start, step] : llvm::enumerate(view.getStarts(), view.getSteps())) {
      SizeSource size = findSizeSource(view.getInput(), axis), count = findSizeSource(view, axis);
      if (start == 0 && step == 1 && size == count)
        continue;
      Value first = ShapedType::isDynamic(start) ? *dynamicStart++ : index(start);
      Value length = materialize(size), taken = materialize(count);
      Value steps = ir.createOrFold<arith::SubIOp>(taken, index(1));
      Value last =
          ir.createOrFold<arith::AddIOp>(first, ir.createOrFold<arith::MulIOp>(steps, index(step)));
      // As unsigned numbers, negative ones are past the end too.
      Value furthest =
          ir.createOrFold<arith::MaxUIOp>(steps, ir.createOrFold<arith::MaxUIOp>(first, last));
      Value isEmpty = compare(Predicate::eq, taken, index(0));
      require(ir.createOrFold<arith::OrIOp>(isEmpty, compare(Predicate::ult, furthest, length)),
              "an index is outside the size");
    }
  }

  void check(ConcatOp concat) {
    for (Value part : concat.getInputs().drop_front())
      requireSameShape(concat.getInputs().front(), part, concat.getAxis());
  }

  void check(ScatterOp scatter) {
    requireEqual(findSizeSource(scatter.getIndices(), 0), findSizeSource(scatter.getUpdates(), 0));
    requireSameShape(scatter.getInput(), scatter.getUpdates(), /*skipped=*/0);
  }

  void check(MatMulOp product) {
    Value lhs = product.getLhs(), rhs = product.getRhs();
    int64_t batchRank = product.getType().getRank() - 2;
    for (int64_t axis = 0; axis < batchRank; ++axis)
      requireEqual(findSizeSource(lhs, axis), findSizeSource(rhs, axis));
    requireEqual(findSizeSource(lhs, batchRank + 1), findSizeSource(rhs, batchRank));
  }

  Operation *op;
  ImplicitLocOpBuilder ir;
};

} // namespace

void gk::assertSizes(Operation *op) {
  if (hasDynamicSize(op))
    Assertions(op).run();
}

void gk::assertSameShape(Operation *op, Value lhs, Value rhs) {
  Assertions(op).requireSameShape(lhs, rhs);
}

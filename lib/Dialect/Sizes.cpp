// Follows a dynamic size back through the ops that leave it unchanged.

#include "Dialect/Sizes.h"

#include "SizeRule.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

/// Where the size of `axis` comes from, one op earlier.
static std::optional<SizeSource> stepBack(Operation *op, int64_t axis) {
  // Most steps go through these, and their rule is known.
  if (op->hasTrait<Elementwise>())
    return {{op->getOperand(0), axis}};
  // A rule reads all the operands, and each of many readers of a long concat would ask.
  constexpr unsigned maxOperands = 256;
  std::optional<SizeRule> rule =
      op->getNumOperands() > maxOperands ? std::nullopt : SizeRule::of(op);
  if (!rule || !*rule || axis >= std::ssize(rule->getResult()))
    return std::nullopt;
  const SizeFormula &size = rule->getResult()[axis];
  return size.value ? std::optional(SizeSource{size.value, size.number}) : std::nullopt;
}

static SizeSource follow(SizeSource source) {
  // Every op of a chain asks, so a walk to its very start would take quadratic time. Past the
  // limit, a tensor counts as the source of its own size. A transformer takes two steps a layer.
  constexpr int maxSteps = 256;
  SizeSource first;
  for (int step = 0;; ++step) {
    APInt constant;
    if (source.value.getType().isIndex()) {
      if (matchPattern(source.value, m_ConstantInt(&constant)))
        return {nullptr, constant.getSExtValue()};
      auto dim = source.value.getDefiningOp<DimOp>();
      if (!dim)
        return source;
      source = {dim.getInput(), dim.getAxis()};
    }
    if (int64_t size = shapeOf(source.value)[source.number]; ShapedType::isStatic(size))
      return {nullptr, size};
    if (step == 0)
      first = source;
    if (step == maxSteps)
      return first;
    Operation *producer = source.value.getDefiningOp();
    std::optional<SizeSource> earlier = producer ? stepBack(producer, source.number) : std::nullopt;
    if (!earlier)
      return source;
    source = *earlier;
  }
}

SizeSource gk::findSizeSource(Value tensor, int64_t axis) { return follow({tensor, axis}); }

SizeSource gk::findSizeSource(Value size) { return follow({size}); }

bool gk::haveSameShape(Value lhs, Value rhs) {
  return shapeOf(lhs).size() == shapeOf(rhs).size() &&
         llvm::all_of(llvm::seq<int64_t>(tensorType(lhs).getRank()), [&](int64_t axis) {
           return findSizeSource(lhs, axis) == findSizeSource(rhs, axis);
         });
}

bool gk::hasDynamicSize(Operation *op) {
  auto isDynamic = [](Type type) {
    return type.isIndex() || (isa<ShapedType>(type) && !cast<ShapedType>(type).hasStaticShape());
  };
  return llvm::any_of(op->getOperandTypes(), isDynamic) ||
         llvm::any_of(op->getResultTypes(), isDynamic);
}

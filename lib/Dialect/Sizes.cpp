// Follows a dynamic size back through the ops that leave it unchanged.

#include "Dialect/Sizes.h"

#include "OpSupport.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

/// Where the size of `axis` comes from, one op earlier.
static std::optional<SizeSource> stepBack(Operation *op, int64_t axis) {
  using Step = std::optional<SizeSource>;
  auto kept = [&](bool isKept) { return isKept ? Step({op->getOperand(0), axis}) : Step(); };
  if (op->hasTrait<Elementwise>())
    return kept(true);
  return TypeSwitch<Operation *, Step>(op)
      .Case<ReshapeOp, BroadcastToOp, SliceOp, IotaOp>(
          [&](auto op) { return SizeSource{op.getSizes()[op.getType().getDynamicDimIndex(axis)]}; })
      .Case<ReduceOp, ScanOp, ScatterOp, CheckIndexOp, AsRealOp, AsComplexOp>(
          [&](auto) { return kept(true); })
      .Case([&](TransposeOp op) { return SizeSource{op.getInput(), op.getPermutation()[axis]}; })
      .Case([&](TileOp op) { return kept(op.getRepeats()[axis] == 1); })
      .Case([&](ConcatOp op) { return kept(axis != op.getAxis()); })
      .Case([&](PadOp op) { return kept(op.getLow()[axis] == 0 && op.getHigh()[axis] == 0); })
      .Case([&](WindowsOp op) {
        return axis > op.getAxis() ? Step({op.getInput(), axis - 1}) : kept(axis < op.getAxis());
      })
      .Case([&](MatMulOp op) {
        return SizeSource{axis == op.getType().getRank() - 1 ? op.getRhs() : op.getLhs(), axis};
      })
      .Case([&](GatherOp op) {
        int64_t indexRank = op.getIndices().getType().getRank();
        if (axis >= op.getAxis() + indexRank)
          return Step({op.getInput(), axis - indexRank + 1});
        return axis < op.getAxis() ? kept(true) : Step({op.getIndices(), axis - op.getAxis()});
      })
      .Default(std::nullopt);
}

static SizeSource follow(SizeSource source) {
  // Every op of a chain asks, so a walk to its very start would take quadratic time. Past the
  // limit, a tensor counts as the source of its own size.
  constexpr int maxSteps = 64;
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

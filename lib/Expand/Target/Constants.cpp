// Looks back from a value to the constants that it comes from.

#include "Constants.h"

#include "Dialect/Fallback.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/ShapeOps.h"

using namespace mlir;
using namespace gk;

static bool copiesWeight(Operation *op) {
  constexpr int64_t smallestWeight = 1 << 12, largestTable = 1 << 18;
  bool repeats =
      isa<BroadcastToOp, TileOp, ExpandOp, ExpandAsOp>(op) ||
      (isa<ConcatOp>(op) && op->getNumOperands() > 1 && llvm::all_equal(op->getOperands()));
  return repeats && tensorType(op->getResult(0)).getNumElements() > largestTable &&
         tensorType(op->getOperand(0)).getNumElements() >= smallestWeight;
}

static bool canBeFolded(Operation *op) {
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return type.isIndex() || (tensor && tensor.hasStaticShape());
  };
  return (op->hasTrait<Composite>() || mayBeInKernel(op) || isa<CheckIndexOp>(op)) &&
         !isa<OpaqueOp>(op) && !isForFallback(op) && !op->hasAttr(GkDialect::boundaryAttr) &&
         llvm::all_of(op->getOperandTypes(), isStatic) &&
         llvm::all_of(op->getResultTypes(), isStatic) && !copiesWeight(op);
}

static bool isConstantWithin(Value value, int depth, llvm::SmallPtrSetImpl<Operation *> &seen) {
  Operation *op = value.getDefiningOp();
  if (!op || op->hasTrait<OpTrait::ConstantLike>())
    return op != nullptr;
  return !seen.insert(op).second ||
         (depth > 0 &&
          llvm::all_of(op->getOperands(),
                       [&](Value operand) { return isConstantWithin(operand, depth - 1, seen); }) &&
          canBeFolded(op));
}

bool gk::isConstant(Value value) {
  // Most values lead back to an argument, and following each all the way would take quadratic time.
  constexpr int maxDepth = 96;
  llvm::SmallPtrSet<Operation *, 32> seen;
  return isConstantWithin(value, maxDepth, seen);
}

BroadcastToOp gk::findRepeatedFactor(Operation *op) {
  if (!isa<MatMulOp>(op))
    return {};
  for (Value factor : op->getOperands()) {
    auto broadcast = factor.getDefiningOp<BroadcastToOp>();
    if (!broadcast)
      continue;
    ShapeRef shape = broadcast.getType().getShape();
    Shape own(broadcast.getInput().getType().getShape());
    own.insert(own.begin(), shape.size() - own.size(), 1);
    for (auto [size, ownSize] : llvm::zip(shape.drop_back(2), own))
      if (ownSize == 1 && size != 1)
        return broadcast;
  }
  return {};
}

// Ops on constants stay in f32, and only their results are rounded.

#include "Precision.h"

#include "Analysis/Ranges.h"
#include "Dialect/ErrorTrap.h"
#include "Expanders/Formulas.h"
#include "Target/Constants.h"
#include "Views.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace gk;

/// A mask that holds the lowest f32 must not become -inf, or 0 times it would be NaN.
static Tensor roundOperand(Tensor x, Type narrow) {
  gk::Builder &build = x.getBuilder();
  if (auto broadcast = x.getValue().getDefiningOp<BroadcastToOp>()) {
    Tensor source = roundOperand(build.tensor(broadcast.getInput()), narrow);
    return broadcastTo(source, getResultSizes(build, broadcast));
  }
  if (isConstant(x.getValue())) {
    double largest = getLargest(build.scalar(0, narrow));
    if (!getRange(x.getValue()).isWithin({-largest, largest})) {
      Tensor clamped = clamp(x, -largest, largest);
      x = select(equal(abs(x), infinity), x, clamped);
    }
  }
  return gk::cast(x, narrow);
}

static void narrowOp(Operation *op, Type narrow) {
  auto isWide = [](Value value) { return getElementTypeOrSelf(value).isF32(); };
  if (llvm::none_of(op->getOperands(), isWide) && llvm::none_of(op->getResults(), isWide))
    return;
  gk::Builder build(OpBuilder(op), op->getLoc());
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isWide(operand) ? roundOperand(build.tensor(operand), narrow).getValue() : operand;
  });
  Operation *copy = build.getOpBuilder().clone(*op);
  copy->setOperands(operands);
  for (Value result : llvm::make_filter_range(copy->getResults(), isWide))
    result.setType(tensorType(result).clone(narrow));
  // Some ops take only f32.
  if (ErrorTrap trap(op->getContext()); failed(verify(copy)))
    return copy->erase();
  for (auto [old, result] : llvm::zip_equal(op->getResults(), copy->getResults()))
    old.replaceAllUsesWith(gk::cast(build.tensor(result), getElementTypeOrSelf(old)).getValue());
  op->erase();
}

void gk::narrowFloats(Operation *root, Type narrow, function_ref<bool(Operation *)> isChosen) {
  auto isRanked = [](Type type) { return isa<RankedTensorType, IndexType>(type); };
  root->walk([&](Operation *op) {
    if (isa_and_present<GkDialect>(op->getDialect()) && doesWork(op) && !isa<BroadcastToOp>(op) &&
        llvm::all_of(op->getOperandTypes(), isRanked) &&
        llvm::all_of(op->getResultTypes(), isRanked) && isChosen(op))
      narrowOp(op, narrow);
  });
}

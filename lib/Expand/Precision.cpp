// Ops on constants stay in f32, and only their results are rounded.

#include "Precision.h"

#include "Analysis/Ranges.h"
#include "Dialect/ErrorTrap.h"
#include "Dialect/Origin.h"
#include "Expanders/Formulas.h"
#include "Target/Constants.h"
#include "Views.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

/// Warns of a number that `op` reads, if rounding changes it beyond recognition. A huge one is
/// taken to stand for an infinity, as in a mask.
static void checkNumber(Operation *op, Value operand, Type narrow, DenseSet<uint64_t> &named) {
  constexpr double huge = 1e8;
  if (!isConstant(operand) && !operand.getDefiningOp<BroadcastToOp>())
    return;
  ElementRange range = getRange(operand);
  double size = std::max(-range.low, range.high);
  const llvm::fltSemantics &format = llvm::cast<FloatType>(narrow).getFloatSemantics();
  bool isLarge = size > APFloat::getLargest(format).convertToDouble() &&
                 size < (isa<DivOp>(op) ? infinity : huge);
  bool isSmall = size > 0 && size <= APFloat::getSmallest(format).convertToDouble() / 2;
  if ((isLarge || isSmall) && named.insert(llvm::bit_cast<uint64_t>(size)).second)
    emitWarning(getSourceLocation(op))
        << llvm::formatv("'{0}' reads a constant of size {1:e1}, which {2} in {3}", op->getName(),
                         size, isLarge ? "saturates" : "becomes 0", narrow)
               .str();
}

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

static void narrowOp(Operation *op, Type narrow, DenseSet<uint64_t> &named) {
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
  for (Value operand : llvm::make_filter_range(op->getOperands(), isWide))
    checkNumber(op, operand, narrow, named);
  for (auto [old, result] : llvm::zip_equal(op->getResults(), copy->getResults()))
    old.replaceAllUsesWith(gk::cast(build.tensor(result), getElementTypeOrSelf(old)).getValue());
  op->erase();
}

void gk::narrowFloats(Operation *root, Type narrow, function_ref<bool(Operation *)> isChosen) {
  auto isRanked = [](Type type) { return isa<RankedTensorType, IndexType>(type); };
  DenseSet<uint64_t> named;
  root->walk([&](Operation *op) {
    if (isa_and_present<GkDialect>(op->getDialect()) && doesWork(op) && !isa<BroadcastToOp>(op) &&
        llvm::all_of(op->getOperandTypes(), isRanked) &&
        llvm::all_of(op->getResultTypes(), isRanked) && isChosen(op))
      narrowOp(op, narrow, named);
  });
}

// These rules run before constants are computed, so a weight may still be a short formula.

#include "Operands.h"

#include "gk/Dialect/Loops.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

bool gk::isConstantData(Value tensor) {
  constexpr size_t maxValues = 64;
  llvm::SetVector<Value> values;
  values.insert(tensor);
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!op || !isa_and_present<GkDialect>(op->getDialect()) || isMarked(op) || next == maxValues)
      return false;
    values.insert_range(op->getOperands());
  }
  return tensorType(tensor).hasStaticShape();
}

DequantizeOp gk::findDequantizedBytes(Value tensor) {
  auto op = findProducer<DequantizeOp>(tensor);
  return op && getElementTypeOrSelf(op.getInput()).isInteger(8) ? op : nullptr;
}

bool gk::scalesOnlyAlong(DequantizeOp op, int64_t axis) {
  int64_t rank = op.getType().getRank();
  return hasOneScale(op) || (op.getBlock() == 0 && (op.getAxis() + rank) % rank == axis);
}

std::optional<double> gk::findTameScale(Value scale) {
  auto constant = findProducer<ConstantOp>(scale);
  auto splat = constant ? dyn_cast<SplatElementsAttr>(constant.getValue()) : nullptr;
  if (!splat || splat.getType().getRank() != 0 || !splat.getElementType().isF32())
    return std::nullopt;
  double value = splat.getSplatValue<float>();
  return 0x1p-60 < value && value < 0x1p60 ? std::optional(value) : std::nullopt;
}

Tensor gk::getZeroPoint(DequantizeOp op, gk::Builder &build) {
  if (op.getZero())
    return build.tensor(op.getZero());
  return build.fill(0, getElementTypeOrSelf(op.getInput()), build.tensor(op.getScale()).getSizes());
}

LogicalResult gk::replaceLoosely(PatternRewriter &rewriter, Operation *op,
                                 function_ref<Tensor(gk::Builder &)> formula) {
  return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
    Tensor y = formula(build);
    return build.getError().empty() ? loosen(y, tensorType(op->getResult(0)).getShape()) : y;
  });
}

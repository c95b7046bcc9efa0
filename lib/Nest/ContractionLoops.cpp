// From here on, nothing knows which op a contraction came from.

#include "ContractionLoops.h"

using namespace mlir;
using namespace gk;

// result[b, m, n] = sum over k of lhs[b, m, k] * rhs[b, k, n]
static ContractionLoops getLoops(MatMulOp op, SizeAnalysis &sizes) {
  auto read = [lhs = op.getLhs(), rhs = op.getRhs()](const Access &kept, const Access &reduced) {
    Access left = kept, right = kept;
    left.end()[-1] = right.end()[-2] = reduced.front();
    return ContractionLoops::Factors{{{lhs, left}, {rhs, right}}};
  };
  return {sizes.getShape(op), {sizes.getShape(op.getLhs()).back()}, read};
}

std::optional<ContractionLoops> ContractionLoops::get(Operation *op, SizeAnalysis &sizes) {
  if (auto product = dyn_cast<MatMulOp>(op))
    return getLoops(product, sizes);
  return std::nullopt;
}

bool gk::widensFactor(Operation *op) {
  auto cast = dyn_cast<CastOp>(op);
  if (!cast)
    return false;
  Type from = getElementTypeOrSelf(cast.getInput()), to = getElementTypeOrSelf(cast);
  if (from.isInteger() && to.isInteger())
    return !from.isInteger(1) && getElementBytes(from) < getElementBytes(to);
  return to.isF32() && isa<Float16Type, BFloat16Type>(from);
}

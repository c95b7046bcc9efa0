// A seam is MLIR's own unrealised conversion, whose folder cancels pairs.

#include "Seams.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace gk;

/// Tells a seam from a conversion that the graph came with.
constexpr StringLiteral seamMark = "gk.seam";

Tensor gk::createTypeSeam(Tensor x, Type element) {
  gk::Builder &build = x.getBuilder();
  Tensor y = build.create<UnrealizedConversionCastOp>(x.getType().clone(element), x.getValue());
  y.getValue().getDefiningOp()->setAttr(seamMark, build.getOpBuilder().getUnitAttr());
  return y;
}

bool gk::isTypeSeam(Operation *op) {
  return isa_and_present<UnrealizedConversionCastOp>(op) && op->hasAttr(seamMark) &&
         op->getNumOperands() == 1 && op->getNumResults() == 1;
}

void gk::closeTypeSeams(Operation *root) {
  root->walk([](Operation *op) {
    if (isTypeSeam(op))
      IRRewriter(op).replaceOpWithNewOp<CastOp>(op, op->getResultTypes(), op->getOperand(0));
  });
}

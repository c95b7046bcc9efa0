// A plugin that teaches the tools an op named Swish.

#include "gk/Dialect/ShapeOps.h"
#include "gk/Expand/Plugin.h"

// y = x / (1 + e^(-beta * x)).
static gk::Expansion expandSwish(mlir::Operation *op, gk::Emitter &emit) {
  mlir::DictionaryAttr attributes = llvm::cast<gk::OpaqueOp>(op).getOpAttrsAttr();
  auto beta = attributes ? attributes.getAs<mlir::FloatAttr>("beta") : nullptr;
  if (op->getNumOperands() != 1 || !beta)
    return emit.decline("it needs one operand and a real 'beta'");
  gk::Tensor x = emit.widen(op->getOperand(0));
  return emit.narrow(x / (1 + exp(x * -beta.getValueAsDouble())));
}

void gkAddExpanders(gk::ExpanderRegistry &registry) {
  registry.add("Swish", "logistic", expandSwish);
  // Only --gk-recognize needs this, to learn the attribute's name.
  registry.addExample("Swish", {.operands = {"4xf32"}, .unknowns = {"beta"}});
}

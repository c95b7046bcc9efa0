// Lets the tools link in a tree that has no schedules yet.

#include "gk/Codegen/Lower.h"

mlir::LogicalResult gk::lowerToLLVM(mlir::ModuleOp module, const Machine &, const LowerOptions &) {
  return mlir::emitError(module.getLoc(), "this build cannot lower kernels: use --interpret");
}

void gk::addLoweringDialects(mlir::DialectRegistry &) {}

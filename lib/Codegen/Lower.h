// Lowers planned functions to the LLVM dialect.

#ifndef GK_LIB_CODEGEN_LOWER_H
#define GK_LIB_CODEGEN_LOWER_H

#include "Nest/Machine.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// Replaces each function NAME with the NAME_shapes and NAME_run of gk/Runtime/ABI.h, as its
/// kernels' schedules and buffer plans say. Passes.td describes the options, and the dialects of
/// `addLoweringDialects` must be loaded.
mlir::LogicalResult lowerToLLVM(mlir::ModuleOp module, const Machine &machine, bool fastMath,
                                llvm::StringRef kernelHook);

/// Adds the dialects that `lowerToLLVM` emits.
void addLoweringDialects(mlir::DialectRegistry &registry);

} // namespace gk

#endif // GK_LIB_CODEGEN_LOWER_H

// Loads a lowered function into this process.

#ifndef GK_LIB_ENGINE_LOAD_H
#define GK_LIB_ENGINE_LOAD_H

#include "Engine/Emit.h"
#include "Nest/Machine.h"
#include "gk/Engine/Executable.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// Compiles a module that was lowered for `machine`. It is an error if the host cannot run that.
mlir::FailureOr<Executable> loadExecutable(mlir::ModuleOp lowered, const Machine &machine,
                                           const LoadOptions &options = {});
/// The same for the module that `lower` gives, or null on failure. LLVM starts up meanwhile.
mlir::FailureOr<Executable> loadExecutable(llvm::function_ref<mlir::ModuleOp()> lower,
                                           const Machine &machine, const LoadOptions &options = {},
                                           OnProgress onProgress = nullptr);

} // namespace gk

#endif // GK_LIB_ENGINE_LOAD_H

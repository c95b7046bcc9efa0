// Generates the code of a lowered function, and loads it into this process.

#ifndef GK_LIB_ENGINE_LOAD_H
#define GK_LIB_ENGINE_LOAD_H

#include "Engine/Emit.h"
#include "Nest/Machine.h"
#include "Runtime/CompiledModel.h"
#include "gk/Engine/Executable.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// Compiles the function `name`, or the first, of the module that `lower` gives for `machine`. That
/// is null on failure. LLVM starts up meanwhile.
mlir::FailureOr<CompiledModel> generateModel(llvm::function_ref<mlir::ModuleOp()> lower,
                                             const Machine &machine, llvm::StringRef name = "",
                                             OnProgress onProgress = nullptr);

/// Compiles a module that was lowered for `machine`. It is an error if the host cannot run that.
mlir::FailureOr<Executable> loadExecutable(mlir::ModuleOp lowered, const Machine &machine,
                                           const LoadOptions &options = {});
/// The same for the module that `lower` gives.
mlir::FailureOr<Executable> loadExecutable(llvm::function_ref<mlir::ModuleOp()> lower,
                                           const Machine &machine, const LoadOptions &options = {},
                                           OnProgress onProgress = nullptr);

} // namespace gk

#endif // GK_LIB_ENGINE_LOAD_H

// From a file to callable code. Failure comes with a diagnostic.
//
//   mlir::MLIRContext context;
//   auto module = gk::readModule("model.mlir", context);
//   auto executable = gk::compile(*module);
//   auto call = gk::Call::prepare(*executable, inputs);
//   llvm::Error error = call->run();

#ifndef GK_PASSES_COMPILE_H
#define GK_PASSES_COMPILE_H

#include "gk/Engine/Call.h"
#include "gk/Expand/Registry.h"
#include "gk/Passes/Passes.h"
#include "gk/Runtime/Tolerances.h"
#include "gk/Translate/OnnxOptions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gk {

/// Reads a verified module from a file whose extension gives its format, or MLIR from "-". It loads
/// the dialects that it needs. It returns null on bad input.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::StringRef path, mlir::MLIRContext &context,
                                             const OnnxOptions &onnx = {});
/// The same for the contents of a file, which the module does not refer to afterwards.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::MemoryBufferRef file, mlir::MLIRContext &context,
                                             const OnnxOptions &onnx = {});

/// Lowers a verified module in place to its function `load.function`, with calls inlined, and loads
/// the code. The options must name a processor whose code this one runs.
mlir::FailureOr<Executable> compile(mlir::ModuleOp module, const PipelineOptions &options = {},
                                    const LoadOptions &load = {},
                                    const ExpanderRegistry &registry = ExpanderRegistry::builtin());

/// Makes a verified module legal for `options.expand.target`, in place, and writes its entry
/// function in the target's format. On failure no file has changed.
mlir::LogicalResult writeModule(mlir::ModuleOp module, llvm::StringRef path,
                                const PipelineOptions &options = {},
                                const ExpanderRegistry &registry = ExpanderRegistry::builtin());

/// Makes a copy of `source` legal for `options.expand.target`, and interprets both on `inputs`. If
/// their results differ by more than the target's precision explains, it names the first op that
/// drifts.
mlir::LogicalResult checkTarget(mlir::ModuleOp source, const PipelineOptions &options,
                                llvm::ArrayRef<Array> inputs, Tolerances tolerances = {},
                                const ExpanderRegistry &registry = ExpanderRegistry::builtin());

} // namespace gk

#endif // GK_PASSES_COMPILE_H

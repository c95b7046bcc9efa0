// From a file to callable code. Failure comes with a diagnostic.
//
//   mlir::MLIRContext context;
//   auto module = gk::readModule("model.mlir", context);
//   auto executable = gk::compile(*module);
//   auto call = gk::Call::prepare(*executable, inputs);
//   llvm::Error error = call->run();

#ifndef GK_PASSES_COMPILE_H
#define GK_PASSES_COMPILE_H

#include "gk/Engine/Executable.h"
#include "gk/Expand/Registry.h"
#include "gk/Passes/Passes.h"
#include "gk/Translate/Onnx.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gk {

/// Reads a verified module from a file whose extension gives its format, or MLIR from "-". It loads
/// the dialects that it needs. It returns null on bad input, and past gk/Dialect/Limits.h.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::StringRef path, mlir::MLIRContext &context,
                                             const OnnxOptions &onnx = {});
/// The same for the contents of a file, which the module does not refer to afterwards.
mlir::OwningOpRef<mlir::ModuleOp> readModule(llvm::MemoryBufferRef file, mlir::MLIRContext &context,
                                             const OnnxOptions &onnx = {});
/// Whether `readModule` takes the file for an ONNX model.
bool isOnnxFile(llvm::StringRef path);

/// Leaves one function in the module, with its calls inlined. With no name, that is the only public
/// function, or else `main`.
mlir::FailureOr<mlir::func::FuncOp> selectEntry(mlir::ModuleOp module, llvm::StringRef name = "");

/// Runs stages of the pipeline on a verified module, and does not verify their results.
mlir::LogicalResult runPipeline(mlir::ModuleOp module, const PipelineOptions &options,
                                PipelineStage first = PipelineStage::Expand,
                                PipelineStage last = PipelineStage::Lower,
                                const ExpanderRegistry &registry = ExpanderRegistry::builtin());

/// Selects `load.function`, lowers the module in place, and loads the code.
mlir::FailureOr<Executable> compile(mlir::ModuleOp module, const PipelineOptions &options = {},
                                    const LoadOptions &load = {},
                                    const ExpanderRegistry &registry = ExpanderRegistry::builtin());

/// A line "PLACE: error: CAUSE", and one for each note. The place is `file` if nothing says more.
std::string formatDiagnostic(const mlir::Diagnostic &diagnostic, llvm::StringRef file);

} // namespace gk

#endif // GK_PASSES_COMPILE_H

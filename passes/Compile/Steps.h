// The steps of reading and compiling, for tools that stop between them.

#ifndef GK_PASSES_COMPILE_STEPS_H
#define GK_PASSES_COMPILE_STEPS_H

#include "OptionTable.h"
#include "gk/Passes/Compile.h"

namespace gk {

/// Whether `readModule` takes the file for an ONNX model.
bool isOnnxFile(llvm::StringRef path);

/// Leaves one function in the module, with its calls inlined. With no name, that is the only public
/// function, or else `main`.
mlir::FailureOr<mlir::func::FuncOp> selectEntry(mlir::ModuleOp module, llvm::StringRef name = "");

/// Runs the passes that `add` adds on a verified module. It verifies the result of each only if the
/// environment sets GK_VERIFY_STAGES.
mlir::LogicalResult runPasses(mlir::ModuleOp module,
                              llvm::function_ref<void(mlir::OpPassManager &)> add);
/// The same for stages of the pipeline.
mlir::LogicalResult runPipeline(mlir::ModuleOp module, const PipelineOptions &options,
                                PipelineStage first = PipelineStage::Expand,
                                PipelineStage last = PipelineStage::Lower,
                                const ExpanderRegistry &registry = ExpanderRegistry::builtin());

/// A line "PLACE: error: CAUSE", and one for each note. The place is `file` if nothing says more.
std::string formatDiagnostic(const mlir::Diagnostic &diagnostic, llvm::StringRef file);

} // namespace gk

#endif // GK_PASSES_COMPILE_STEPS_H

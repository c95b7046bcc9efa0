// The two steps from a graph to a file in its target's format.

#ifndef GK_PASSES_COMPILE_EXPORT_H
#define GK_PASSES_COMPILE_EXPORT_H

#include "Expand/Target/Target.h"
#include "Runtime/OutputFile.h"
#include "gk/Passes/Compile.h"

namespace gk {

/// Whether some format's files end so, such as in ".onnx".
bool isModelExtension(llvm::StringRef extension);

/// Rewrites a module for the target of `options`, whose format must suit the extension. For
/// ".onnx", the default target is `onnx`.
mlir::FailureOr<Target> legalizeForFile(mlir::ModuleOp module, llvm::StringRef extension,
                                        PipelineOptions options, const ExpanderRegistry &registry);

struct ExportFiles {
  /// Empty if the stream is no file.
  std::filesystem::path path;
  llvm::raw_ostream &stream;
  /// Opens a file beside it.
  std::function<OutputFile &(const std::filesystem::path &)> open;
  /// Whether weights go into such a file even if they need not.
  bool separatesWeights = false;
};

/// Writes a legal module of one function.
mlir::LogicalResult writeLegal(mlir::ModuleOp module, const Target &target,
                               const ExportFiles &files);

} // namespace gk

#endif // GK_PASSES_COMPILE_EXPORT_H

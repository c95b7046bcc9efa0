// From a graph to a file in its target's format.

#ifndef GK_PASSES_COMPILE_EXPORT_H
#define GK_PASSES_COMPILE_EXPORT_H

#include "Expand/Target/Target.h"
#include "Runtime/OutputFile.h"
#include "gk/Passes/Compile.h"

namespace gk {

/// Whether some format's files end so, such as in ".onnx".
bool isModelExtension(llvm::StringRef extension);

struct ExportFiles {
  /// Empty if the stream is no file.
  std::filesystem::path path;
  llvm::raw_ostream &stream;
  /// Opens a file beside it.
  std::function<OutputFile &(const std::filesystem::path &)> open;
  /// Whether weights go into such a file even if they need not.
  bool separatesWeights = false;
};

/// A module of one function that is legal for a target. It borrows the module.
class LegalModule {
public:
  /// Rewrites `module` for the target of `options`. Given a file's extension, it first checks that
  /// the format suits it. For ".onnx", the default target is `onnx`.
  static mlir::FailureOr<LegalModule>
  get(mlir::ModuleOp module, PipelineOptions options, llvm::StringRef extension = "",
      const ExpanderRegistry &registry = ExpanderRegistry::builtin());

  /// A copy. If any op falls back, the others are in the target's parts.
  mlir::OwningOpRef<mlir::ModuleOp> split() const;
  /// The parts and the host's ops, for Graphviz.
  mlir::FailureOr<std::string> draw() const;

  /// If any op falls back, each part also gets a file of its own.
  mlir::LogicalResult write(const ExportFiles &files) const;
  /// On failure no file has changed.
  mlir::LogicalResult save(llvm::StringRef path) const;

private:
  LegalModule(mlir::ModuleOp module, Target target, ExpandPassOptions options,
              const ExpanderRegistry &registry)
      : module(module), target(std::move(target)), options(std::move(options)), registry(registry) {
  }

  mlir::LogicalResult writePart(mlir::func::FuncOp part, const ExportFiles &files) const;
  mlir::LogicalResult writeWithOnnxHost(mlir::ModuleOp whole, const ExportFiles &files) const;

  mlir::ModuleOp module;
  Target target;
  ExpandPassOptions options;
  ExpanderRegistry registry;
};

} // namespace gk

#endif // GK_PASSES_COMPILE_EXPORT_H

// The FILE of a command line, and the flags that say how to compile it.

#ifndef GK_TOOLS_COMMON_MODEL_H
#define GK_TOOLS_COMMON_MODEL_H

#include "Common/Progress.h"
#include "Compile/Steps.h"
#include "Engine/Emit.h"
#include "Engine/Load.h"

namespace gk::tool {

/// A module of one function.
using Module = mlir::OwningOpRef<mlir::ModuleOp>;

inline mlir::func::FuncOp getFunction(const Module &module) {
  return *module.get().getOps<mlir::func::FuncOp>().begin();
}

class Model {
public:
  /// Reads the file. Diagnostics go to standard error.
  explicit Model(const OnnxOptions &onnx);
  /// For a saved model. Its source is a function with no body, which only gives errors their place.
  explicit Model(Executable loaded);

  mlir::ModuleOp getSource() const { return source.get(); }
  mlir::func::FuncOp getEntry() const { return getFunction(source); }
  /// The graph as it was read, to run stages on.
  Module copySource() const { return source.get().clone(); }
  /// Runs the stages from the first to `last`, which is Expand, Fuse or Lower, on a copy.
  Module runStages(PipelineStage last) const;
  void runStage(mlir::ModuleOp module, PipelineStage stage) const;

  /// Returns `work(onProgress)`, which makes machine code, and shows how far that has come.
  template <typename Work>
  auto generateCode(Work work) const {
    auto count = [&](int64_t done, int64_t total) { progress.count(done, total); };
    return progress.during("generating machine code", [&] { return work(OnProgress(count)); });
  }

  mutable Progress progress;
  mlir::MLIRContext context;
  PipelineOptions options;
  Machine machine;
  Signature signature;
  /// Whether the command line names a target.
  bool hasTarget;
  std::optional<Executable> saved;
  /// The files that its weights came from.
  std::vector<std::string> dataFiles;

private:
  Model();

  Module source;
};

/// The files that the graph is compiled from.
std::vector<std::string> listSourceFiles();

/// Whether --emit is given.
bool isTextRequested();
/// What it asks for.
std::string printRequestedText(const Model &model);

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_MODEL_H

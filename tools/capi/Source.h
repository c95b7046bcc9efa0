// A graph that the C API has read, and how it becomes a model.

#ifndef GK_TOOLS_CAPI_SOURCE_H
#define GK_TOOLS_CAPI_SOURCE_H

#include "Model.h"
#include "gk/Passes/Compile.h"

namespace gk::capi {

/// An MLIR context that threads take turns with.
class Context {
public:
  /// `file` is the place of a diagnostic that has none.
  explicit Context(llvm::StringRef file);

  /// Calls `work`, and if that fails, throws its diagnostics.
  void use(llvm::function_ref<mlir::LogicalResult(mlir::MLIRContext &)> work);

private:
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  std::string file;
  std::mutex mutex;
};

using Reader =
    llvm::function_ref<mlir::OwningOpRef<mlir::ModuleOp>(mlir::MLIRContext &, OnnxOptions)>;

/// A module of one function, and how to compile it.
struct Source {
  /// Sets `expanded`, unless it is set. The caller is using the context.
  mlir::LogicalResult expand();

  std::shared_ptr<Context> context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  PipelineOptions options;
  int threads = 0;
  /// It is kept, since expanding again would read files that may have changed.
  mlir::OwningOpRef<mlir::ModuleOp> expanded;
};

/// What `read` gives, with the options of `gkCompileFile`.
Source readSource(std::shared_ptr<Context> context, const char *const *options, Reader read);

enum class ShowProgress : uint8_t { Never, OnTerminal };

/// Takes the code from the cache, or else compiles it and leaves it there.
std::unique_ptr<GkModel> compileModel(Source source, ShowProgress shows = ShowProgress::Never);

} // namespace gk::capi

#endif // GK_TOOLS_CAPI_SOURCE_H

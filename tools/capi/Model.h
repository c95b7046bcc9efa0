// What the C API's handles point to.

#ifndef GK_TOOLS_CAPI_MODEL_H
#define GK_TOOLS_CAPI_MODEL_H

#include "Failure.h"
#include "gk/C/GraphKernel.h"
#include "gk/Passes/Compile.h"

#include <list>
#include <mutex>

namespace gk::capi {

/// The descriptions of one call's tensors.
struct Scratch {
  std::vector<GkBuffer> inputs, outputs;
  /// For each output.
  std::vector<std::vector<int64_t>> shapes;
};

DLDataType toDLPack(DType type);

GkError *makeError(const char *message, int32_t status = GK_ARGUMENT_ERROR) noexcept;

/// Calls `function`, and turns what it throws into an error.
template <typename Function>
GkError *catchErrors(Function function) noexcept {
  try {
    function();
    return nullptr;
  } catch (const std::bad_alloc &) {
    return makeError("out of memory");
  } catch (const Failure &failure) {
    return makeError(failure.what(), failure.status);
  } catch (const std::exception &error) {
    return makeError(error.what());
  } catch (...) {
    return makeError("an unknown exception was thrown");
  }
}

[[noreturn]] inline void fail(const llvm::Twine &message) { throw RuntimeError(message.str()); }

inline const GkModel &dereference(const GkModel *model) {
  if (!model)
    fail("the model is null");
  return *model;
}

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
    llvm::function_ref<mlir::OwningOpRef<mlir::ModuleOp>(mlir::MLIRContext &, const OnnxOptions &)>;

/// A module of one function, and how to compile it.
struct Source {
  std::shared_ptr<Context> context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  PipelineOptions options;
  int threads = 0;
};

/// What `read` gives, with the options of `gkCompileFile`.
Source readSource(std::shared_ptr<Context> context, const char *const *options, Reader read);

std::unique_ptr<GkModel> compileModel(Source source);

} // namespace gk::capi

struct GkModel {
  /// Frees the workspaces that no call is using, which may be larger than other models need.
  ~GkModel();

  /// It holds the constants.
  std::shared_ptr<gk::capi::Context> context;
  /// What was compiled, and how. Expanding again would read files that may have changed.
  mlir::OwningOpRef<mlir::ModuleOp> source, expanded;
  gk::PipelineOptions options;

  std::optional<gk::Executable> executable;
  GkContext threads = {};
  std::vector<GkParameter> inputs, outputs;

  mutable std::mutex mutex;
  /// What no call is using.
  mutable std::list<gk::capi::Scratch> spare;
};

#endif // GK_TOOLS_CAPI_MODEL_H

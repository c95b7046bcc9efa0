// What the C API's handles point to. It needs no compiler.

#ifndef GK_TOOLS_CAPI_MODEL_H
#define GK_TOOLS_CAPI_MODEL_H

#include "Runtime/Failure.h"
#include "Runtime/LoadedModel.h"
#include "gk/C/GraphKernel.h"

#include <list>
#include <mutex>

namespace gk::capi {

struct Source;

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

[[noreturn]] inline void fail(const std::string &message) { throw RuntimeError(message); }

inline const GkModel &dereference(const GkModel *model) {
  if (!model)
    fail("the model is null");
  return *model;
}

/// Sets `*model` to what `make` gives for the file `name`, or on failure to null.
template <typename Make>
GkError *makeModel(GkModel **model, const char *name, Make make) {
  return catchErrors([&] {
    if (model)
      *model = nullptr;
    if (!name || !model)
      fail("the file's name and the pointer to the model must not be null");
    *model = make().release();
  });
}

/// The value of an option "KEY=VALUE", which must lie in [lowest, highest].
int readNumber(std::string_view option, int lowest, int highest);

} // namespace gk::capi

struct GkModel {
  GkModel(std::shared_ptr<const gk::LoadedModel> code, int threadCount,
          std::shared_ptr<gk::capi::Source> source = nullptr);
  /// Frees the workspaces that no call is using, which may be larger than other models need.
  ~GkModel();

  /// What was compiled, which may hold the constants. Null for a saved model.
  std::shared_ptr<gk::capi::Source> source;
  std::shared_ptr<const gk::LoadedModel> loaded;
  GkContext threads;
  std::vector<GkParameter> inputs, outputs;

  mutable std::mutex mutex;
  /// What no call is using.
  mutable std::list<gk::capi::Scratch> spare;
};

#endif // GK_TOOLS_CAPI_MODEL_H

// What the C API's handles point to.

#ifndef GK_TOOLS_CAPI_MODEL_H
#define GK_TOOLS_CAPI_MODEL_H

#include "gk/C/GraphKernel.h"
#include "gk/Engine/Executable.h"

#include <list>
#include <mutex>

namespace gk::capi {

/// The memory of one call.
struct Scratch {
  std::vector<GkBuffer> inputs, outputs;
  /// For each output.
  std::vector<std::vector<int64_t>> shapes;
  Array workspace{DType::U8, {0}};
};

DLDataType toDLPack(DType type);

GkError *makeError(const char *message) noexcept;

/// Calls `function`, and turns what it throws into an error.
template <typename Function>
GkError *catchErrors(Function function) noexcept {
  try {
    function();
    return nullptr;
  } catch (const std::exception &error) {
    return makeError(error.what());
  } catch (...) {
    return makeError("an unknown exception was thrown");
  }
}

[[noreturn]] inline void fail(const llvm::Twine &message) { throw RuntimeError(message.str()); }

} // namespace gk::capi

struct GkModel {
  /// It holds the constants.
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  std::optional<gk::Executable> executable;
  GkContext threads = {};
  std::vector<GkParameter> inputs, outputs;

  mutable std::mutex mutex;
  /// What no call is using.
  mutable std::list<gk::capi::Scratch> spare;
};

#endif // GK_TOOLS_CAPI_MODEL_H

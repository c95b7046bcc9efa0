// A check in compiled code has failed.

#ifndef GK_LIB_RUNTIME_FAILURE_H
#define GK_LIB_RUNTIME_FAILURE_H

#include "gk/Runtime/Error.h"

#include <cstdint>
#include <string>

namespace gk {

struct Failure : RuntimeError {
  Failure(const std::string &message, int32_t status) : RuntimeError(message), status(status) {}
  /// One of gk/Runtime/ABI.h.
  int32_t status;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_FAILURE_H

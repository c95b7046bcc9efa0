// What a `GkError` says, as an exception, for C++ on either side of the C API.

#ifndef GK_TOOLS_CAPI_FAILURE_H
#define GK_TOOLS_CAPI_FAILURE_H

#include "gk/Runtime/Error.h"

#include <cstdint>
#include <string>

namespace gk::capi {

struct Failure : RuntimeError {
  Failure(const std::string &message, int32_t status) : RuntimeError(message), status(status) {}
  int32_t status;
};

} // namespace gk::capi

#endif // GK_TOOLS_CAPI_FAILURE_H

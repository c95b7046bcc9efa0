// What the runtime throws.

#ifndef GK_RUNTIME_ERROR_H
#define GK_RUNTIME_ERROR_H

#include <stdexcept>

namespace gk {

/// A size that cannot be had, say, or a file that cannot be read.
struct RuntimeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace gk

#endif // GK_RUNTIME_ERROR_H

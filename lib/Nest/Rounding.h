// Sizes that fill whole vectors, tiles and cache lines.

#ifndef GK_LIB_NEST_ROUNDING_H
#define GK_LIB_NEST_ROUNDING_H

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace gk {

constexpr int64_t cacheLine = 64;

inline int64_t roundUpToPowerOfTwo(int64_t number) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(number, 1)));
}
inline int64_t roundUp(int64_t number, int64_t unit) { return (number + unit - 1) / unit * unit; }

} // namespace gk

#endif // GK_LIB_NEST_ROUNDING_H

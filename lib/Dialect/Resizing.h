// The sizes that gk.resize gives, for both its shape rule and its expander.

#ifndef GK_LIB_DIALECT_RESIZING_H
#define GK_LIB_DIALECT_RESIZING_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// floor(size * scale), with the rounding that gk.resize states. `scale` lies in [2^-32, 2^24].
Size scaleSize(Size size, float scale);

struct SizeRatio {
  Size over, under;

  /// floor(size * ratio + 0.5).
  Size times(Size size) const;
};

/// The least or the greatest ratio of an entry of `wanted` to that of `sizes`. There are some.
SizeRatio findExtremeRatio(llvm::ArrayRef<Size> wanted, llvm::ArrayRef<Size> sizes, bool least);

} // namespace gk

#endif // GK_LIB_DIALECT_RESIZING_H

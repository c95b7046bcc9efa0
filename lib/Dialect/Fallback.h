// Which ops are not for the target's main unit.

#ifndef GK_LIB_DIALECT_FALLBACK_H
#define GK_LIB_DIALECT_FALLBACK_H

#include "gk/Dialect/Dialect.h"

namespace gk {

/// On each of the several ops that a `gk.fallback` op was expanded into. They fuse only with their
/// like.
inline constexpr llvm::StringLiteral fallbackPartAttr = "gk.fallback_part";

inline bool isForFallback(mlir::Operation *op) {
  return op->hasAttr(GkDialect::fallbackAttr) || op->hasAttr(fallbackPartAttr);
}

} // namespace gk

#endif // GK_LIB_DIALECT_FALLBACK_H

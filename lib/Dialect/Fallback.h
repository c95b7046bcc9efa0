// Which ops are not for the target's main unit.

#ifndef GK_LIB_DIALECT_FALLBACK_H
#define GK_LIB_DIALECT_FALLBACK_H

#include "gk/Dialect/Dialect.h"

namespace gk {

inline bool isForFallback(mlir::Operation *op) {
  return op->hasAttr(GkDialect::fallbackAttr) || op->hasAttr(GkDialect::fallbackPartAttr);
}

} // namespace gk

#endif // GK_LIB_DIALECT_FALLBACK_H

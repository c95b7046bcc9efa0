// The primitive that shows an element's bits.

#ifndef GK_DIALECT_BITOPS_H
#define GK_DIALECT_BITOPS_H

#include "gk/Dialect/Dialect.h"

#define GET_OP_CLASSES
#include "gk/Dialect/BitOps.h.inc"

#endif // GK_DIALECT_BITOPS_H

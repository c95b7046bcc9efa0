// The product with weights that are quantised in blocks.

#ifndef GK_DIALECT_BLOCKOPS_H
#define GK_DIALECT_BLOCKOPS_H

#include "gk/Dialect/Dialect.h"

#define GET_OP_CLASSES
#include "gk/Dialect/BlockOps.h.inc"

#endif // GK_DIALECT_BLOCKOPS_H

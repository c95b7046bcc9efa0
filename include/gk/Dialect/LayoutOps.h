// Composite ops that cut, join or create tensors.

#ifndef GK_DIALECT_LAYOUTOPS_H
#define GK_DIALECT_LAYOUTOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/LayoutOps.h.inc"

#endif // GK_DIALECT_LAYOUTOPS_H

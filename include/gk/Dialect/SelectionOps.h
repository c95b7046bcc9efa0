// The composites that sort elements, or choose among them by their values.

#ifndef GK_DIALECT_SELECTIONOPS_H
#define GK_DIALECT_SELECTIONOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/SelectionOps.h.inc"

#endif // GK_DIALECT_SELECTIONOPS_H

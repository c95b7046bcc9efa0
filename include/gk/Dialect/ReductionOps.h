// Composite reductions.

#ifndef GK_DIALECT_REDUCTIONOPS_H
#define GK_DIALECT_REDUCTIONOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/ReductionOps.h.inc"

#endif // GK_DIALECT_REDUCTIONOPS_H

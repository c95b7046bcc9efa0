// Reductions over sliding windows.

#ifndef GK_DIALECT_POOLOPS_H
#define GK_DIALECT_POOLOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/PoolOps.h.inc"

#endif // GK_DIALECT_POOLOPS_H

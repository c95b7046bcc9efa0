// Seeded random numbers.

#ifndef GK_DIALECT_RANDOMOPS_H
#define GK_DIALECT_RANDOMOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/RandomOps.h.inc"

#endif // GK_DIALECT_RANDOMOPS_H

// Quantising, and products of quantised integers.

#ifndef GK_DIALECT_QUANTOPS_H
#define GK_DIALECT_QUANTOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/QuantOps.h.inc"

#endif // GK_DIALECT_QUANTOPS_H

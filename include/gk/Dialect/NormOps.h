// Normalisations.

#ifndef GK_DIALECT_NORMOPS_H
#define GK_DIALECT_NORMOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/NormOps.h.inc"

#endif // GK_DIALECT_NORMOPS_H

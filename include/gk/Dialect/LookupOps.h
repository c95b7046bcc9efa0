// Gathers and scatters by indices that may count from the end.

#ifndef GK_DIALECT_LOOKUPOPS_H
#define GK_DIALECT_LOOKUPOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/LookupOps.h.inc"

#endif // GK_DIALECT_LOOKUPOPS_H

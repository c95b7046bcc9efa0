// Constants in the layout that a schedule reads.

#ifndef GK_DIALECT_PACKINGOPS_H
#define GK_DIALECT_PACKINGOPS_H

#include "gk/Dialect/Attributes.h"

#define GET_OP_CLASSES
#include "gk/Dialect/PackingOps.h.inc"

#endif // GK_DIALECT_PACKINGOPS_H

// The sorting primitive.

#ifndef GK_DIALECT_SORTINGOPS_H
#define GK_DIALECT_SORTINGOPS_H

#include "gk/Dialect/Dialect.h"

#define GET_OP_CLASSES
#include "gk/Dialect/SortingOps.h.inc"

#endif // GK_DIALECT_SORTINGOPS_H

// Ops that go step by step: recurrent layers, linear attention and determinants.

#ifndef GK_DIALECT_RECURRENCEOPS_H
#define GK_DIALECT_RECURRENCEOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/RecurrenceOps.h.inc"

#endif // GK_DIALECT_RECURRENCEOPS_H

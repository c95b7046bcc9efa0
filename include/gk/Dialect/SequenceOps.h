// Scans, reversals and caches along a sequence, and products by experts.

#ifndef GK_DIALECT_SEQUENCEOPS_H
#define GK_DIALECT_SEQUENCEOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/SequenceOps.h.inc"

#endif // GK_DIALECT_SEQUENCEOPS_H

// The losses of binary classifiers.

#ifndef GK_DIALECT_LOSSOPS_H
#define GK_DIALECT_LOSSOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/LossOps.h.inc"

#endif // GK_DIALECT_LOSSOPS_H

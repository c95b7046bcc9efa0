// Steps of gradient descent.

#ifndef GK_DIALECT_OPTIMIZEROPS_H
#define GK_DIALECT_OPTIMIZEROPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/OptimizerOps.h.inc"

#endif // GK_DIALECT_OPTIMIZEROPS_H

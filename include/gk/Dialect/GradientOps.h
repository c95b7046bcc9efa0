// The gradients of composite ops.

#ifndef GK_DIALECT_GRADIENTOPS_H
#define GK_DIALECT_GRADIENTOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/GradientOps.h.inc"

#endif // GK_DIALECT_GRADIENTOPS_H

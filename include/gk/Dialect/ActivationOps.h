// Activation functions, softmax and dropout.

#ifndef GK_DIALECT_ACTIVATIONOPS_H
#define GK_DIALECT_ACTIVATIONOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/ActivationOps.h.inc"

#endif // GK_DIALECT_ACTIVATIONOPS_H

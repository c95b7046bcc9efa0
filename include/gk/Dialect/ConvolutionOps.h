// The convolution primitive.

#ifndef GK_DIALECT_CONVOLUTIONOPS_H
#define GK_DIALECT_CONVOLUTIONOPS_H

#include "gk/Dialect/Dialect.h"

#define GET_OP_CLASSES
#include "gk/Dialect/ConvolutionOps.h.inc"

#endif // GK_DIALECT_CONVOLUTIONOPS_H

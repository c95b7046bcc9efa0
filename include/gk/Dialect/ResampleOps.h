// Ops that read between the elements of an image, or over regions of it.

#ifndef GK_DIALECT_RESAMPLEOPS_H
#define GK_DIALECT_RESAMPLEOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/ResampleOps.h.inc"

#endif // GK_DIALECT_RESAMPLEOPS_H

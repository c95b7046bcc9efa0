// Transposed and deformable convolution, and the sum of overlapping patches.

#ifndef GK_DIALECT_PATCHOPS_H
#define GK_DIALECT_PATCHOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/PatchOps.h.inc"

#endif // GK_DIALECT_PATCHOPS_H

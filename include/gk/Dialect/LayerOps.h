// Layers built on matrix products, and the rotary embedding that goes with attention.

#ifndef GK_DIALECT_LAYEROPS_H
#define GK_DIALECT_LAYEROPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/LayerOps.h.inc"

#endif // GK_DIALECT_LAYEROPS_H

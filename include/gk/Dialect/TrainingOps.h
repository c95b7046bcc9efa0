// Losses, and optimisers, which return new values for the caller to store.

#ifndef GK_DIALECT_TRAININGOPS_H
#define GK_DIALECT_TRAININGOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/TrainingOps.h.inc"

#endif // GK_DIALECT_TRAININGOPS_H

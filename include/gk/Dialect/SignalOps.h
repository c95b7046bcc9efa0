// Windows, filter banks and the Fourier transform.

#ifndef GK_DIALECT_SIGNALOPS_H
#define GK_DIALECT_SIGNALOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/SignalOps.h.inc"

#endif // GK_DIALECT_SIGNALOPS_H

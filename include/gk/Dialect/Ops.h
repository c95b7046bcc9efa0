// The primitive ops. Each family of composite ops has a header of its own.

#ifndef GK_DIALECT_OPS_H
#define GK_DIALECT_OPS_H

#include "gk/Dialect/Dialect.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"

#define GET_OP_CLASSES
#include "gk/Dialect/CombiningOps.h.inc"
#define GET_OP_CLASSES
#include "gk/Dialect/ElementwiseOps.h.inc"
#define GET_OP_CLASSES
#include "gk/Dialect/IndexingOps.h.inc"
#define GET_OP_CLASSES
#include "gk/Dialect/KernelOps.h.inc"
#define GET_OP_CLASSES
#include "gk/Dialect/SizeOps.h.inc"
#define GET_OP_CLASSES
#include "gk/Dialect/ViewOps.h.inc"

#endif // GK_DIALECT_OPS_H

// Which values will be constants by the time that a graph is written.

#ifndef GK_LIB_EXPAND_TARGET_CONSTANTS_H
#define GK_LIB_EXPAND_TARGET_CONSTANTS_H

#include "gk/Dialect/Ops.h"

namespace gk {

/// Whether `value` is a constant, or is computed from constants alone and will be folded. Copies of
/// a weight are not folded, since that would store the weight several times.
bool isConstant(mlir::Value value);

/// If `op` is a gk.matmul, a broadcast that repeats one of its factors along a batch axis.
BroadcastToOp findRepeatedFactor(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_CONSTANTS_H

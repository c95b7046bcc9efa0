// Which values will be constants by the time that a graph is written.

#ifndef GK_LIB_EXPAND_TARGET_CONSTANTS_H
#define GK_LIB_EXPAND_TARGET_CONSTANTS_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Whether `value` is a constant, or is computed from constants alone and will be folded. Copies of
/// a weight are not folded, since that would store the weight several times.
bool isConstant(mlir::Value value);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_CONSTANTS_H

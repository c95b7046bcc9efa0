// Chooses the order of each tensor in memory, for the CPU.

#ifndef GK_LIB_TRANSFORMS_LAYOUT_CHANNELSLAST_H
#define GK_LIB_TRANSFORMS_LAYOUT_CHANNELSLAST_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Makes convolutions, and the primitives after them, compute with their channels last. Transposes
/// remain only where such a part of the graph ends. Gives whether anything changed.
bool moveChannelsLast(mlir::Operation *function, bool usesWinograd);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_LAYOUT_CHANNELSLAST_H

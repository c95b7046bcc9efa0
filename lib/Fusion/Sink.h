// Lets the kernels of a branch or loop take in what costs nothing, though it is written outside.

#ifndef GK_LIB_FUSION_SINK_H
#define GK_LIB_FUSION_SINK_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Copies splats, iotas, broadcasts and views of constants into each body that computes with them.
/// Other views stay outside: one that had to go to memory would do so on every trip.
void sinkFreeOps(mlir::Operation *function);

} // namespace gk

#endif // GK_LIB_FUSION_SINK_H

// Joins kernels into chains.

#ifndef GK_LIB_SCHEDULE_CHAIN_LINKING_H
#define GK_LIB_SCHEDULE_CHAIN_LINKING_H

#include "Nest/Machine.h"

#include "mlir/IR/Operation.h"

namespace gk {

/// Joins each run of kernels within `function` that gains by running tile by tile.
void linkKernels(mlir::Operation *function, const Machine &machine);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CHAIN_LINKING_H

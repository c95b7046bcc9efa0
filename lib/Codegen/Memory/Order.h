// Chooses when each op runs.

#ifndef GK_LIB_CODEGEN_MEMORY_ORDER_H
#define GK_LIB_CODEGEN_MEMORY_ORDER_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Sorts each block by phase. Within one, each `gk.check_index` moves, with the sizes and reshapes
/// that it needs, ahead of every kernel that it does not wait for. Its indices are then still in
/// the cache, and more kernels come after the last check, where they may overwrite arguments.
/// In a body, scatters and appends come as late as they can.
void orderOps(mlir::Operation *function);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_ORDER_H

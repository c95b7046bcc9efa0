// Chooses when each index check runs.

#ifndef GK_LIB_CODEGEN_MEMORY_HOISTCHECKS_H
#define GK_LIB_CODEGEN_MEMORY_HOISTCHECKS_H

#include "mlir/IR/Block.h"

namespace gk {

/// Moves each `gk.check_index`, with the sizes and reshapes that it needs, ahead of every kernel
/// that it does not wait for. Its indices are then still in the cache, and more kernels come after
/// the last check, where they may overwrite arguments.
void hoistChecks(mlir::Block &block);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_HOISTCHECKS_H

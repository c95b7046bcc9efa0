// Writes a loop out trip by trip, for a target that has no loops.

#ifndef GK_LIB_EXPAND_UNROLL_H
#define GK_LIB_EXPAND_UNROLL_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Replaces each `scf.for` within `block` that `isRefused` by a copy of its body for each trip. A
/// loop stays if its length is unknown, or if the copies would have too many ops.
void unrollLoops(mlir::Block &block, llvm::function_ref<bool(mlir::Operation *)> isRefused);

} // namespace gk

#endif // GK_LIB_EXPAND_UNROLL_H

// Fits an f32 graph to a target that computes only in f16 or bf16.

#ifndef GK_LIB_EXPAND_PRECISION_H
#define GK_LIB_EXPAND_PRECISION_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Makes each op on f32 that `isChosen` work on `narrow` instead, between casts, of which the graph
/// rules cancel all but the outermost. Finite constants stay finite.
void narrowFloats(mlir::Operation *root, mlir::Type narrow,
                  llvm::function_ref<bool(mlir::Operation *)> isChosen);

} // namespace gk

#endif // GK_LIB_EXPAND_PRECISION_H

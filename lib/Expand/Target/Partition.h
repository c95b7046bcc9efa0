// Cuts a graph into functions for the target, which the host calls.

#ifndef GK_LIB_EXPAND_TARGET_PARTITION_H
#define GK_LIB_EXPAND_TARGET_PARTITION_H

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// On a function that the target runs.
inline constexpr llvm::StringLiteral partAttr = "gk.part";

/// Moves the ops that are not marked `gk.fallback` into as few new functions as the data flow
/// allows. Their arguments and results are tensors, with names that agree among them.
mlir::LogicalResult partition(mlir::ModuleOp module);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_PARTITION_H

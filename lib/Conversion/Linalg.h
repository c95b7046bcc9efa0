// Converts between gk and upstream MLIR's linalg on tensors.

#ifndef GK_LIB_CONVERSION_LINALG_H
#define GK_LIB_CONVERSION_LINALG_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/Operation.h"

namespace gk {

/// Replaces the primitives and kernels nested in `root` by upstream ops on the same types. An op
/// that needs expanding first is an error, and then nothing changes.
mlir::LogicalResult convertToLinalg(mlir::Operation *root);

/// Adds the dialects that `convertToLinalg` emits, which its caller loads.
void addLinalgDialects(mlir::DialectRegistry &registry);

/// Replaces the ops of linalg and tensor nested in `root` by gk ops, and leaves in place those that
/// gk has no form for.
mlir::LogicalResult convertFromLinalg(mlir::Operation *root);

} // namespace gk

#endif // GK_LIB_CONVERSION_LINALG_H

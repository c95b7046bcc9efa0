// Verifies an op that is not yet part of a function.

#ifndef GK_LIB_DIALECT_VERIFYAPART_H
#define GK_LIB_DIALECT_VERIFYAPART_H

#include "mlir/IR/Operation.h"
#include "mlir/IR/Verifier.h"

namespace gk {

/// As `mlir::verify`, but the regions of `root` may read values of blocks that do not hold it yet.
inline mlir::LogicalResult verifyApart(mlir::Operation *root) {
  auto isValid = [](mlir::Operation *op) {
    return op->getNumRegions() == 0 ? succeeded(mlir::verify(op))
                                    : succeeded(op->getName().verifyInvariants(op)) &&
                                          succeeded(op->getName().verifyRegionInvariants(op));
  };
  return mlir::failure(root->walk([&](mlir::Operation *op) -> mlir::WalkResult {
                             return mlir::success(isValid(op));
                           })
                           .wasInterrupted());
}

} // namespace gk

#endif // GK_LIB_DIALECT_VERIFYAPART_H

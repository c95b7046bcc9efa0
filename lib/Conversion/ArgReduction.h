// Reductions that look for the place of the largest or smallest element.

#ifndef GK_LIB_CONVERSION_ARGREDUCTION_H
#define GK_LIB_CONVERSION_ARGREDUCTION_H

#include "Importer.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace gk {

/// StableHLO passes the places as a tensor. This computes them in the reduction's body instead.
void inlinePlaces(mlir::linalg::GenericOp op);

/// The two results of a reduction that keeps an extreme element and its place, or none
/// if `op` is something else. `starts` are their first values. One that gk cannot compute is null.
llvm::SmallVector<Tensor> matchArgReduction(mlir::linalg::LinalgOp op, const IndexSpace &loops,
                                            llvm::ArrayRef<int64_t> reduced, Scalars &scalars,
                                            llvm::ArrayRef<Tensor> starts);

} // namespace gk

#endif // GK_LIB_CONVERSION_ARGREDUCTION_H

// Reads a region of StableHLO's whose ops, already converted, work on tensors of one element.

#ifndef GK_LIB_CONVERSION_SCALARREGION_H
#define GK_LIB_CONVERSION_SCALARREGION_H

#include "gk/Expand/Registry.h"

namespace gk {

/// What `scalar`, a value of `body`, is for each element of `arguments`, which have one shape.
/// Null if it takes more than elementwise ops.
Tensor mapOverElements(Emitter &emit, mlir::Block &body, mlir::Value scalar,
                       llvm::ArrayRef<Tensor> arguments);

struct SortKey {
  /// A formula of one of the two elements that are compared.
  mlir::Value scalar;
  bool descending;
};

/// The keys by which a comparator orders, the weightiest first. None if it has another form than
/// `a < b or (a == b and ...)`, where a and b are the same formula of either element.
llvm::SmallVector<SortKey> findSortKeys(mlir::Block &comparator);

} // namespace gk

#endif // GK_LIB_CONVERSION_SCALARREGION_H

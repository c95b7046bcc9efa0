// Checks a tensor's sizes one by one, where a reshape would check only their product.

#ifndef GK_LIB_DIALECT_REQUIRESIZES_H
#define GK_LIB_DIALECT_REQUIRESIZES_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// `x`, in a graph that fails unless `x` has these sizes.
inline Tensor requireSizes(Tensor x, llvm::ArrayRef<Size> sizes) {
  Sizes checked = x.getSizes();
  for (auto [own, wanted] : llvm::zip_equal(checked, sizes))
    own = x.getBuilder().sameSize(own, wanted);
  return reshape(x, checked);
}

} // namespace gk

#endif // GK_LIB_DIALECT_REQUIRESIZES_H

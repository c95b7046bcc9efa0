// Finds the convolutions, pools and running totals among reductions over sliding windows.

#ifndef GK_LIB_CONVERSION_WINDOWS_H
#define GK_LIB_CONVERSION_WINDOWS_H

#include "IndexSpace.h"

namespace gk {

/// x[at].
struct Indexed {
  Tensor x;
  Subscripts at;
};

/// The sum of image * filter over the `reduced` loops as a gk.convolve, or null if it is none.
Tensor matchConvolution(const IndexSpace &loops, llvm::ArrayRef<int64_t> reduced,
                        const Indexed &image, const Indexed &filter, mlir::Type element);

/// The reduction of `image` over the `reduced` loops as a gk.scan or gk.max_pool, or null.
Tensor matchPool(const IndexSpace &loops, llvm::ArrayRef<int64_t> reduced, const Indexed &image,
                 Combiner combiner);

} // namespace gk

#endif // GK_LIB_CONVERSION_WINDOWS_H

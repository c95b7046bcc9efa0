// Winograd's form of a 3 by 3 convolution, which takes fewer multiplications.

#ifndef GK_LIB_TRANSFORMS_LAYOUT_WINOGRAD_H
#define GK_LIB_TRANSFORMS_LAYOUT_WINOGRAD_H

#include "Convolution.h"

namespace gk {

/// The transforms so far, by filter and by the side of the tile. Layers that share one share both.
using WinogradFilters = llvm::DenseMap<std::pair<mlir::Attribute, int64_t>, mlir::ElementsAttr>;

/// As `convolveChannelsLast`, or null if the op would not gain. It is the result of an `scf.if`,
/// whose other side takes the inputs that are too large or not finite.
Tensor convolveByWinograd(ConvolveOp op, Tensor x, WinogradFilters &filters);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_LAYOUT_WINOGRAD_H

// A convolution whose result has its channels last.

#ifndef GK_LIB_TRANSFORMS_LAYOUT_CONVOLUTION_H
#define GK_LIB_TRANSFORMS_LAYOUT_CONVOLUTION_H

#include "gk/Dialect/Builder.h"
#include "gk/Dialect/ConvolutionOps.h"

namespace gk {

/// `isInputLast` says whether the input's channels already lie last in memory.
bool gainsByChannelsLast(ConvolveOp op, bool isInputLast);

/// What `op` gives for the input `x`. Both are (N, space..., C).
Tensor convolveChannelsLast(ConvolveOp op, Tensor x, bool isInputLast);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_LAYOUT_CONVOLUTION_H

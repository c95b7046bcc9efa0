// Writes gk.convolve as one of linalg's named ops, which back ends look for.

#ifndef GK_LIB_CONVERSION_NAMEDCONVOLUTION_H
#define GK_LIB_CONVERSION_NAMEDCONVOLUTION_H

#include "gk/Dialect/ConvolutionOps.h"

namespace gk {

/// `sums` plus the result of `op`, or null if linalg has no name for such a convolution.
mlir::Value createNamedConvolution(mlir::ImplicitLocOpBuilder &ir, ConvolveOp op, mlir::Value sums);

} // namespace gk

#endif // GK_LIB_CONVERSION_NAMEDCONVOLUTION_H

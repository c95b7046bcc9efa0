// Expanders for ops of the tensor dialect.

#ifndef GK_LIB_CONVERSION_FROMTENSOR_H
#define GK_LIB_CONVERSION_FROMTENSOR_H

#include "gk/Expand/Registry.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// For `expand_shape`, `collapse_shape`, `reshape` and `cast`.
Expansion expandReshape(mlir::Operation *op, Emitter &emit);
Expansion expandExtractSlice(mlir::Operation *op, Emitter &emit);
Expansion expandInsertSlice(mlir::Operation *op, Emitter &emit);
Expansion expandPad(mlir::Operation *op, Emitter &emit);
Expansion expandConcat(mlir::Operation *op, Emitter &emit);
Expansion expandFromElements(mlir::Operation *op, Emitter &emit);
Expansion expandSplat(mlir::Operation *op, Emitter &emit);

/// Replaces by a gk.cast the mark with which a lowering takes the sign from a tensor of integers,
/// or gives it back.
void convertSignChange(mlir::UnrealizedConversionCastOp mark);

} // namespace gk

#endif // GK_LIB_CONVERSION_FROMTENSOR_H

// Scalar ops of the arith and math dialects, applied to whole tensors.

#ifndef GK_LIB_CONVERSION_FROMARITH_H
#define GK_LIB_CONVERSION_FROMARITH_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// Whether tensors of the gk dialect can hold this type, as real numbers.
bool isRealElement(mlir::Type type);

/// The same bits as integers without a sign.
Tensor asUnsigned(Tensor x);

/// The number that fills `x`, if it is a constant or a view of one.
mlir::Attribute findSplat(Tensor x);

/// Whether `x` is a constant that `combiner` can take without effect.
bool isIdentity(Combiner combiner, Tensor x);

/// What the scalar op `op` is as a reduction, if it reads its operands as gk does.
std::optional<Combiner> findSignedCombiner(mlir::Operation *op);

/// `op` on each element of the operands, which broadcast, or a null tensor if gk has no such
/// formula. An `index` is an i64.
Tensor liftScalarOp(mlir::Operation *op, llvm::ArrayRef<Tensor> operands);

/// `x` reduced along `axes` by the scalar op `op`, starting from `start`, or a null tensor if gk
/// has no such reduction.
Tensor liftReduction(mlir::Operation *op, Tensor start, Tensor x, const Axes &axes);

/// Combines `total` into `start`, unless that is a constant that changes nothing.
Tensor accumulate(Combiner combiner, Tensor start, Tensor total);

} // namespace gk

#endif // GK_LIB_CONVERSION_FROMARITH_H

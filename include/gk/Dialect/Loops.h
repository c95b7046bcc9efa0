// Loops in formulas, on the ops of `scf`.

#ifndef GK_DIALECT_LOOPS_H
#define GK_DIALECT_LOOPS_H

#include "gk/Dialect/Builder.h"

namespace gk {

using Tensors = llvm::SmallVector<Tensor, 3>;

/// One trip of a loop. It gives the tensors to carry to the next trip, and after them any *pieces*.
using LoopBody = llvm::function_ref<Tensors(Size trip, llvm::ArrayRef<Tensor> carried)>;

/// Makes `trips` trips, and gives the last carried tensors, and then each piece of all trips joined
/// along axis 0. What it carries must keep its sizes.
Tensors repeat(Builder &emit, Size trips, llvm::ArrayRef<Tensor> initial, LoopBody body);

/// The same, while a condition holds, and for at most `limit` trips. The body gives the next
/// condition ahead of the rest. What it carries may change its sizes: the body is then called
/// again, with those sizes dynamic, and what it emitted before is discarded.
Tensors repeatWhile(Tensor condition, Size limit, llvm::ArrayRef<Tensor> initial, LoopBody body);

/// The elements of `x` at one index along `axis`, without that axis.
Tensor getRow(Tensor x, Size index, int64_t axis = 0);

/// Joins two tensors along axis 0. The dynamic sizes of one that has no rows do not matter.
Tensor appendRows(Tensor rows, Tensor more);

/// Whether the one element of a tensor of i1 or integers is not 0, as an op of `scf` takes it.
mlir::Value readCondition(Tensor condition);

/// `x` with this shape, which has the sizes of `x` or `?` in their place.
Tensor loosen(Tensor x, ShapeRef shape);

} // namespace gk

#endif // GK_DIALECT_LOOPS_H

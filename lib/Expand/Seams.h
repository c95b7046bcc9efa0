// Conversions to and from an element type that the target lacks.

#ifndef GK_LIB_EXPAND_SEAMS_H
#define GK_LIB_EXPAND_SEAMS_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// Tensors of such a type are *carried* in one that the target has, such as i64 in i32, or i1 as 0
/// and 1 in f32. Each op on them is rewritten alone, between two of these seams. Unlike a gk.cast,
/// a seam promises to change no value that is read, so it cancels against the next op's.
Tensor createTypeSeam(Tensor x, mlir::Type element);
bool isTypeSeam(mlir::Operation *op);

/// Makes a gk.cast of each seam that has met no other, such as one at an argument or a result.
void closeTypeSeams(mlir::Operation *root);

} // namespace gk

#endif // GK_LIB_EXPAND_SEAMS_H

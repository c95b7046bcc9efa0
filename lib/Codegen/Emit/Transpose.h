// Blocks of memory that are consecutive along one axis, read or written along another.

#ifndef GK_LIB_CODEGEN_EMIT_TRANSPOSE_H
#define GK_LIB_CODEGEN_EMIT_TRANSPOSE_H

#include "Point.h"

namespace gk {

struct Matrix {
  mlir::Value start;
  Int rowStride;
  /// If not 0, how many elements further on the next block lies, which is then prefetched.
  Int next;
};

/// to[j][i] = from[i][j], for i in `rows` and j in `columns`, both counted from 0.
void emitTranspose(Code &code, mlir::Type element, const Matrix &from, const Matrix &to,
                   const Interval &rows, const Interval &columns);

/// Does the stores of a box that extends along `loop` and `cross` only, and is bounded on both.
/// What runs across the loop passes through scratch, transposed in registers.
/// `toNext` is the step on each axis to the tile that is worth prefetching, or empty.
void emitTile(Code &code, const Nest &nest, const KernelPlan &plan, const Box &box, HeldNodes held,
              const VectorLoop &loop, AxisId cross, llvm::ArrayRef<Int> toNext = {});

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_TRANSPOSE_H

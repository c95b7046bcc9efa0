// Shape inference that needs no IR, and the one wording for each mistake in a shape.

#ifndef GK_DIALECT_SHAPES_H
#define GK_DIALECT_SHAPES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <string>

namespace gk {

/// Sizes, with `mlir::ShapedType::kDynamic` for an unknown one.
using Shape = llvm::SmallVector<int64_t>;
using ShapeRef = llvm::ArrayRef<int64_t>;

/// A shape as messages show it: "(4, ?, 8)".
std::string formatShape(ShapeRef shape);

/// Refuses negative sizes, and shapes of more than 2^56 elements, so that no offset overflows.
llvm::Error checkShape(ShapeRef shape);

/// The axis in [0, rank) that `axis`, in [-rank, rank), names.
llvm::Expected<int64_t> normalizeAxis(int64_t axis, int64_t rank);

/// The same for a list, in ascending order. An axis named twice is an error.
llvm::Expected<llvm::SmallVector<int64_t>> normalizeAxes(llvm::ArrayRef<int64_t> axes,
                                                         int64_t rank);

/// The shape that both broadcast to, by NumPy's rule.
llvm::Expected<Shape> inferBroadcastShape(ShapeRef lhs, ShapeRef rhs);

/// Whether `input` can broadcast to `target`, which does not grow in turn.
llvm::Error checkBroadcastTo(ShapeRef input, ShapeRef target);

llvm::Error checkReshape(ShapeRef input, ShapeRef target);

// The result shapes of the primitives. Their axes lie in [0, rank).
llvm::Expected<Shape> inferTransposeShape(ShapeRef input, llvm::ArrayRef<int64_t> permutation);
llvm::Expected<Shape> inferTileShape(ShapeRef input, ShapeRef repeats);
llvm::Expected<Shape> inferWindowsShape(ShapeRef input, int64_t axis, int64_t size, int64_t stride,
                                        int64_t dilation);
llvm::Expected<Shape> inferConcatShape(llvm::ArrayRef<ShapeRef> inputs, int64_t axis);
llvm::Expected<Shape> inferPadShape(ShapeRef input, ShapeRef low, ShapeRef high);
llvm::Expected<Shape> inferGatherShape(ShapeRef input, ShapeRef indices, int64_t axis);
llvm::Expected<Shape> inferReduceShape(ShapeRef input, llvm::ArrayRef<int64_t> axes);
llvm::Expected<Shape> inferMatMulShape(ShapeRef lhs, ShapeRef rhs);

} // namespace gk

#endif // GK_DIALECT_SHAPES_H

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

// The rules of the primitives that composites have in common with them.
llvm::Expected<Shape> inferPadShape(ShapeRef input, ShapeRef low, ShapeRef high);
llvm::Expected<Shape> inferGatherShape(ShapeRef input, ShapeRef indices, int64_t axis);

} // namespace gk

#endif // GK_DIALECT_SHAPES_H

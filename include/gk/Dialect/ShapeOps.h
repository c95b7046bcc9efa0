// The composite shape ops and gk.opaque, with shape inference that needs no IR.

#ifndef GK_DIALECT_SHAPEOPS_H
#define GK_DIALECT_SHAPEOPS_H

#include "gk/Dialect/Dialect.h"
#include "gk/Dialect/Shapes.h"

#define GET_OP_CLASSES
#include "gk/Dialect/ShapeOps.h.inc"

namespace gk {

llvm::Expected<Shape> inferExpandDimsShape(ShapeRef input, llvm::ArrayRef<int64_t> axes);

/// An error if a listed axis is dynamic, as the rank would then be unknown.
llvm::Expected<Shape> inferSqueezeShape(ShapeRef input, llvm::ArrayRef<int64_t> axes);

/// The axes that a squeeze drops, ascending, where `result` decides about dynamic ones.
llvm::Expected<llvm::SmallVector<int64_t>>
inferSqueezedAxes(ShapeRef input, llvm::ArrayRef<int64_t> axes, ShapeRef result);

/// Each entry of `target` is a size, -1 for the input's size, or dynamic if unknown.
llvm::Expected<Shape> inferExpandShape(ShapeRef input, ShapeRef target);

llvm::Expected<Shape> inferExpandAsShape(ShapeRef input, ShapeRef other);

} // namespace gk

#endif // GK_DIALECT_SHAPEOPS_H

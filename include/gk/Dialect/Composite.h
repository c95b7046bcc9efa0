// What the families of composite ops share: shape inference, and a way to create any of them.

#ifndef GK_DIALECT_COMPOSITE_H
#define GK_DIALECT_COMPOSITE_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// A shape for each result of an op.
using Shapes = llvm::SmallVector<Shape, 3>;

namespace detail {
llvm::Expected<Shapes> inferCommonShapes(mlir::Operation *op);
mlir::LogicalResult verifyInferredShapes(mlir::Operation *op);
llvm::SmallVector<Tensor, 3> assignInferredShapes(Builder &builder, mlir::Operation *op);
} // namespace detail

/// Creates an op with the `InfersShapes` interface, whose results have these element types. As with
/// the builder's formulas, a mistake in a shape sets the builder's error and yields placeholders.
template <typename Op, typename... Args>
llvm::SmallVector<Tensor, 3> createComposite(Builder &builder, llvm::ArrayRef<mlir::Type> elements,
                                             Args &&...args) {
  Op op = Op::create(builder.getOpBuilder(), builder.getLoc(), mlir::TypeRange(elements),
                     std::forward<Args>(args)...);
  return detail::assignInferredShapes(builder, op);
}

} // namespace gk

#include "gk/Dialect/Composite.h.inc"

#endif // GK_DIALECT_COMPOSITE_H

// Small helpers for rewriting view ops.

#ifndef GK_LIB_EXPAND_VIEWS_H
#define GK_LIB_EXPAND_VIEWS_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// `numbers`, with each dynamic one taken from `values` in turn, as view ops store their sizes.
inline Sizes mixSizes(Builder &builder, ShapeRef numbers, mlir::ValueRange values) {
  Sizes sizes;
  auto value = values.begin();
  for (int64_t number : numbers)
    sizes.push_back(mlir::ShapedType::isDynamic(number) ? Size(builder, *value++) : Size(number));
  return sizes;
}

/// The numbers among `sizes`, and `?` for the others.
inline Shape getStaticShape(llvm::ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes, [](Size size) { return size.getStatic(); });
}

/// The sizes of the result of a reshape, broadcast, slice or iota.
template <typename Op>
Sizes getResultSizes(Builder &builder, Op op) {
  return mixSizes(builder, op.getType().getShape(), op.getSizes());
}

/// The entries of `values` at `places`.
template <typename T>
llvm::SmallVector<T, 6> pick(llvm::ArrayRef<T> values, llvm::ArrayRef<int64_t> places) {
  return llvm::map_to_vector<6>(places, [&](int64_t place) { return values[place]; });
}

/// The sizes of `x`, with leading 1s up to `rank`.
inline Sizes alignSizes(Tensor x, size_t rank) {
  Sizes sizes(rank - x.getRank(), 1);
  sizes.append(x.getSizes());
  return sizes;
}

/// The axes of `target` along which broadcasting `x` to it may repeat elements.
inline llvm::SmallVector<int64_t> findRepeatedAxes(Tensor x, llvm::ArrayRef<Size> target) {
  llvm::SmallVector<int64_t> axes;
  for (auto [axis, size] : llvm::enumerate(alignSizes(x, target.size())))
    if (!size.isKnownToEqual(target[axis]))
      axes.push_back(static_cast<int64_t>(axis));
  return axes;
}

/// The elementwise op `op` again, on operands that have another shape.
inline Tensor cloneElementwise(Builder &builder, mlir::Operation *op, mlir::ValueRange operands) {
  mlir::Operation *copy = op->clone();
  copy->setLoc(builder.getLoc());
  copy->setDiscardableAttrs(llvm::ArrayRef<mlir::NamedAttribute>());
  copy->setOperands(operands);
  mlir::Value result = builder.getOpBuilder().insert(copy)->getResult(0);
  result.setType(tensorType(operands[0]).clone(mlir::getElementTypeOrSelf(result)));
  return builder.tensor(result);
}

} // namespace gk

#endif // GK_LIB_EXPAND_VIEWS_H

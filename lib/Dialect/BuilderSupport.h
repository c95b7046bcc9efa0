// Creates a primitive by its shape rule, and splits sizes into the type and operands that it takes.

#ifndef GK_LIB_DIALECT_BUILDERSUPPORT_H
#define GK_LIB_DIALECT_BUILDERSUPPORT_H

#include "OpSupport.h"
#include "gk/Dialect/Builder.h"

namespace gk {

inline Shape staticShape(llvm::ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes, [](Size size) { return size.getStatic(); });
}

inline llvm::Expected<Shape> checkedShape(llvm::ArrayRef<Size> sizes) {
  if (llvm::Error error = checkShape(staticShape(sizes)))
    return error;
  return staticShape(sizes);
}

inline llvm::SmallVector<mlir::Value> dynamicValues(llvm::ArrayRef<Size> sizes) {
  llvm::SmallVector<mlir::Value> values;
  for (Size size : sizes)
    if (!size.isStatic())
      values.push_back(size.getValue());
  return values;
}

namespace detail {
Tensor insertSized(Tensor x, mlir::OperationState &state);
} // namespace detail

/// Creates a primitive in the shape that its rule gives, or else sets the error and returns `x`.
/// `result` is the element type, or the whole type for an op that declares its shape.
template <typename Op, typename... Args>
Tensor createSized(Tensor x, mlir::Type result, Args &&...args) {
  mlir::OperationState state(x.getBuilder().getLoc(), Op::getOperationName());
  Op::build(x.getBuilder().getOpBuilder(), state, result, std::forward<Args>(args)...);
  return detail::insertSized(x, state);
}

} // namespace gk

#endif // GK_LIB_DIALECT_BUILDERSUPPORT_H

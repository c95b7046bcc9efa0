// Finds where a tensor's dynamic size comes from, without creating IR.

#ifndef GK_LIB_DIALECT_SIZES_H
#define GK_LIB_DIALECT_SIZES_H

#include "mlir/IR/Value.h"

namespace gk {

/// The earliest thing that a size is known to equal. Sizes with one source are equal.
struct SizeSource {
  /// An index value, or a tensor, or null for a constant.
  mlir::Value value;
  /// The tensor's axis, or the constant.
  int64_t number = 0;

  bool operator==(const SizeSource &) const = default;
};

SizeSource findSizeSource(mlir::Value tensor, int64_t axis);
SizeSource findSizeSource(mlir::Value size);

/// Whether two tensors have the same shape whatever the arguments.
bool haveSameShape(mlir::Value lhs, mlir::Value rhs);

/// Whether any operand or result is a size, or has a dynamic one.
bool hasDynamicSize(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_DIALECT_SIZES_H

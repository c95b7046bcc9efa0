// The names that a model gives to the dynamic sizes of its inputs and outputs.

#ifndef GK_LIB_DIALECT_SIZENAMES_H
#define GK_LIB_DIALECT_SIZENAMES_H

#include "mlir/IR/BuiltinAttributes.h"

namespace gk {

/// On a function's argument or result: a string for each axis, which is empty if it has no name.
inline constexpr llvm::StringLiteral sizeNamesAttr = "gk.size_names";

/// `names` is that attribute, or null.
inline llvm::StringRef getSizeName(mlir::Attribute names, size_t axis) {
  auto list = llvm::dyn_cast_if_present<mlir::ArrayAttr>(names);
  auto name = list && axis < list.size() ? llvm::dyn_cast<mlir::StringAttr>(list[axis]) : nullptr;
  return name ? name.getValue() : "";
}

} // namespace gk

#endif // GK_LIB_DIALECT_SIZENAMES_H

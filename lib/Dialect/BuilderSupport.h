// Splits a list of sizes into the type and the operands that an op takes.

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

} // namespace gk

#endif // GK_LIB_DIALECT_BUILDERSUPPORT_H

// The operators of TOSA 1.0, under the names that MLIR gives to them and to their arguments.

#ifndef GK_LIB_CONVERSION_TOSA_SCHEMAS_H
#define GK_LIB_CONVERSION_TOSA_SCHEMAS_H

#include "mlir/IR/Types.h"

namespace gk::tosa_export {

struct Schema {
  llvm::StringLiteral op;
  /// Words. The last input of a concat stands for all that follow.
  llvm::StringLiteral inputs, attributes;
  /// Words "T" or "T>U", for data of type T and a result of type T or U. "int" is i8, i16 or i32,
  /// and "float" is f16, bf16 or f32.
  llvm::StringLiteral types;
  /// Whether its result's axes are its inputs' axes, in whatever order they are.
  bool suitsAnyLayout = false;

  llvm::SmallVector<llvm::StringRef> listInputs() const;
  llvm::SmallVector<llvm::StringRef> listAttributes() const;
  bool takes(mlir::Type data, mlir::Type result) const;
};

llvm::ArrayRef<Schema> getSchemas();
/// Null for a vendor's own op.
const Schema *findSchema(llvm::StringRef op);

} // namespace gk::tosa_export

#endif // GK_LIB_CONVERSION_TOSA_SCHEMAS_H

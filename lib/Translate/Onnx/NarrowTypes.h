// ONNX's element types of 8 bits or fewer that the dialect lacks. A weight of one stays packed, and
// its numbers are values of a wider type.

#ifndef GK_LIB_TRANSLATE_ONNX_NARROWTYPES_H
#define GK_LIB_TRANSLATE_ONNX_NARROWTYPES_H

#include "gk/Dialect/Builder.h"

namespace gk::onnx_import {

struct NarrowType {
  /// Its number and its name in ONNX.
  int64_t code;
  llvm::StringRef name;
  int64_t bits;
  /// MLIR's name for a float type.
  llvm::StringRef format = {};
  bool isSigned = true;

  /// Null for any other type.
  static const NarrowType *find(int64_t code);

  /// i8, ui8 or f32.
  mlir::Type getWideType(mlir::MLIRContext *context) const;
  /// The numbers that a list of bytes holds.
  Tensor decode(Tensor bytes, ShapeRef shape) const;
  /// What Cast gives. Integers wrap.
  Tensor convert(Tensor x, bool saturate) const;
};

/// The values whose type in the model is narrow.
using NarrowValues = llvm::DenseMap<mlir::Value, const NarrowType *>;

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_NARROWTYPES_H

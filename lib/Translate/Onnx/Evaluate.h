// Computes an op on constants that its folder leaves alone.

#ifndef GK_LIB_TRANSLATE_ONNX_EVALUATE_H
#define GK_LIB_TRANSLATE_ONNX_EVALUATE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace gk::onnx_import {

/// The elements of `result`, given the constant that each operand of its op is. Null if the op has
/// no definition, or refuses them.
mlir::DenseElementsAttr evaluateOp(mlir::OpResult result, llvm::ArrayRef<mlir::Attribute> operands);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_EVALUATE_H

// Computes an op on constants that its folder leaves alone.

#ifndef GK_LIB_TRANSLATE_ONNX_EVALUATE_H
#define GK_LIB_TRANSLATE_ONNX_EVALUATE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace gk::onnx_import {

/// The elements of `result`, were it of this type and its op's operands these constants. Null if
/// the op has no definition, or refuses them.
mlir::DenseElementsAttr evaluateOp(mlir::OpResult result, llvm::ArrayRef<mlir::Attribute> operands,
                                   mlir::RankedTensorType type);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_EVALUATE_H

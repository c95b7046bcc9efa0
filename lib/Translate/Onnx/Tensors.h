// ONNX's element types, and its tensors as attributes.

#ifndef GK_LIB_TRANSLATE_ONNX_TENSORS_H
#define GK_LIB_TRANSLATE_ONNX_TENSORS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace onnx {
class TensorProto;
} // namespace onnx

namespace gk::onnx_import {

/// The element type for a member of `TensorProto.DataType`.
llvm::Expected<mlir::Type> getElementType(int64_t code, mlir::MLIRContext &context);

/// The type, if it is within the limits.
llvm::Expected<mlir::RankedTensorType> getTensorType(llvm::ArrayRef<int64_t> shape,
                                                     mlir::Type element);
llvm::Expected<mlir::RankedTensorType> getTensorType(llvm::ArrayRef<int64_t> shape, int64_t code,
                                                     mlir::MLIRContext &context);

/// Moves the data of `tensor` into a dense attribute if it is small, and else into a resource.
/// External data comes from within the folder of `modelPath`, which may be empty for none.
llvm::Expected<mlir::ElementsAttr> takeTensor(onnx::TensorProto &tensor, llvm::StringRef modelPath,
                                              mlir::MLIRContext &context);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_TENSORS_H

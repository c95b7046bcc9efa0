// Sizes as tensors, and operands without the broadcasts that a node does itself.

#ifndef GK_LIB_TRANSLATE_ONNXWRITER_OPERANDS_H
#define GK_LIB_TRANSLATE_ONNXWRITER_OPERANDS_H

#include "Dialect/OpSupport.h"
#include "Writer.h"

namespace gk::onnx_export {

bool areEqualSizes(mlir::Value lhs, mlir::Value rhs);
/// Whether the size of `axis` in `tensor` is known to be `size`.
bool hasSize(mlir::Value tensor, int64_t axis, mlir::Value size);
Wire *writeSize(Writer &out, mlir::Value tensor, int64_t axis);
/// `numbers`, with each dynamic one taken from `values` in turn.
Wires writeSizes(Writer &out, ShapeRef numbers, mlir::ValueRange values);
/// "Add", "Sub" or "Mul" of two sizes, with no node if the result is known.
Wire *combineSizes(Writer &out, llvm::StringRef op, Wire *lhs, Wire *rhs);
/// The number, if the size is a constant.
std::optional<int64_t> findInteger(Wire *size);
/// The sizes as one tensor.
Wire *joinSizes(Writer &out, llvm::ArrayRef<Wire *> sizes);

/// The operands of `op`, for a `node` that broadcasts all but their last `ownAxes` axes.
Wires writeBroadcasting(Writer &out, mlir::Operation *op, llvm::StringRef node,
                        int64_t ownAxes = 0);

/// The one number of a constant whose elements are equal floats.
std::optional<double> findNumber(mlir::Value value);

} // namespace gk::onnx_export

#endif // GK_LIB_TRANSLATE_ONNXWRITER_OPERANDS_H

// The checks that the rules of ONNX Runtime's own ops make on their operands.

#ifndef GK_LIB_TRANSLATE_ONNX_MICROSOFTOPERANDS_H
#define GK_LIB_TRANSLATE_ONNX_MICROSOFTOPERANDS_H

#include "Node.h"

namespace gk::onnx_import {

/// The operand of that name, or null. It must have these sizes, where -1 stands for any. Dynamic
/// ones are checked at run time.
Tensor getSized(Node &op, llvm::StringRef name, llvm::ArrayRef<Size> sizes);

/// `indices`, which must be integers in [0, size).
Tensor requireWithin(Node &op, Tensor indices, Size size);

/// An attribute that must be a positive 32-bit integer.
int64_t getCount(Node &op, llvm::StringRef name, std::optional<int64_t> fallback = {});

/// Refuses each of these attributes unless it is 0, and each of these operands.
void refuseOptions(Node &op, llvm::ArrayRef<llvm::StringRef> names);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_MICROSOFTOPERANDS_H

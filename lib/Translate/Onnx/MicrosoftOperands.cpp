// After a mistake, each check still gives a tensor of the rank that was asked for.

#include "MicrosoftOperands.h"

namespace gk::onnx_import {

Tensor getSized(Node &op, llvm::StringRef name, llvm::ArrayRef<Size> sizes) {
  Tensor x = op.getOperand(name);
  if (!x)
    return x;
  Shape wanted = llvm::map_to_vector(sizes, [](Size size) {
    return size.getStatic() == -1 ? mlir::ShapedType::kDynamic : size.getStatic();
  });
  if (failed(mlir::verifyCompatibleShape(x.getShape(), wanted))) {
    op.refuse("'{0}' has shape {1}, but should have {2}", name, formatShape(x.getShape()),
              formatShape(wanted));
    return op.emit.fill(0, x.getElementType(), Sizes(sizes.size(), 1));
  }
  Sizes checked = x.getSizes(), known = checked;
  for (auto [size, own, best] : llvm::zip_equal(sizes, checked, known))
    if (size.getStatic() != -1) {
      own = op.emit.sameSize(size, own);
      if (!best.isStatic())
        best = size.isStatic() ? size : own;
    }
  return reshape(reshape(x, checked), known);
}

Tensor requireWithin(Node &op, Tensor indices, Size size) {
  if (!indices.getElementType().isInteger() || indices.getElementType().isInteger(1))
    op.refuse("needs integers for indices, but has {0}", indices.getType());
  return op.hasFailed() ? indices
                        : checkIndex(indices, size, /*fromEnd=*/false, std::nullopt,
                                     op.getKind().split(' ').first);
}

int64_t getCount(Node &op, llvm::StringRef name, std::optional<int64_t> fallback) {
  int64_t number = op.getInt(name, fallback);
  if (number >= 1 && number <= INT32_MAX)
    return number;
  op.refuse("'{0}' is {1}, but must lie in [1, {2}]", name, number, INT32_MAX);
  return 1;
}

void refuseOptions(Node &op, llvm::ArrayRef<llvm::StringRef> names) {
  for (llvm::StringRef name : names)
    if (op.getOperand(name) || op.getFlag(name))
      op.refuse("'{0}' is not supported", name);
}

} // namespace gk::onnx_import

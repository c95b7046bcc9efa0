// Reads the results that an op declares.

#include "JsonOp.h"

using mlir::ShapedType;
using mlir::SmallVector;
using mlir::Type;

namespace gk::kernel_json {

SmallVector<Type> JsonOp::getElements(size_t count) const {
  SmallVector<Type> elements(count, getResultType().getElementType());
  for (auto [element, result] : llvm::zip(elements, desc.results))
    element = result.type.getElementType();
  return elements;
}

Sizes JsonOp::getDeclaredSizes() {
  Sizes sizes;
  for (auto [size, symbol] : llvm::zip(getResultType().getShape(), desc.results.front().symbols))
    if (mlir::Value known = symbols.lookup(symbol))
      sizes.emplace_back(emit, known);
    else
      sizes.emplace_back(ShapedType::isStatic(size) ? size : -1);
  return sizes;
}

} // namespace gk::kernel_json

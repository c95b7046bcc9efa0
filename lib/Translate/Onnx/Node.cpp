// Reads the sizes and the types that a node names.

#include "Node.h"

#include "Tensors.h"

using llvm::StringRef;
using mlir::Type;

namespace gk::onnx_import {

Sizes Node::readSizes(Tensor tensor) {
  std::optional<Sizes> sizes = known.getSizes(tensor);
  if (!sizes)
    refuse("a shape depends on the values of {0}, which are not known before kernels run; if they "
           "follow from the inputs' sizes, fix those with --dim",
           quote(getSourceName(known.findObstacle(tensor.getValue()))));
  return sizes.value_or(Sizes());
}

Tensor Node::getOperandLike(size_t position, Type element, llvm::ArrayRef<Size> sizes) {
  Tensor x = (*this)[position];
  Shape shape = llvm::map_to_vector(sizes, [](Size size) { return size.getStatic(); });
  if (x.getElementType() != element)
    refuse("operand {0} holds {1}, but should hold {2}", position, x.getElementType(), element);
  else if (failed(mlir::verifyCompatibleShape(x.getShape(), shape)) &&
           (!sizes.empty() || x.getShape() != ShapeRef{1}))
    refuse("operand {0} has shape {1}, but should have {2}", position, formatShape(x.getShape()),
           formatShape(shape));
  Sizes checked(sizes);
  for (auto [size, given] : llvm::zip(checked, x.getSizes()))
    size = emit.sameSize(size, given);
  return reshape(x, checked);
}

Type Node::getTypeAttribute(StringRef name) {
  return emit.check(onnx_import::getElementType(getInt(name), *attributes.getContext()))
      .value_or(emit.getOpBuilder().getF32Type());
}

Tensor Node::withNarrowType(Tensor tensor, const NarrowType *type) {
  if (getNarrowType(tensor) == type)
    return tensor;
  // Another name may stand for the same value, and keeps its own type.
  tensor = emit.create<CastOp>(tensor.getType(), tensor.getValue());
  narrow[tensor.getValue()] = type;
  return tensor;
}

Type Node::getStashType() {
  Type f32 = emit.getOpBuilder().getF32Type();
  Type stash = has("stash_type") ? getTypeAttribute("stash_type") : f32;
  if (stash.isFloat())
    return stash;
  refuse("'stash_type' is {0}, but must be a float type", stash);
  return f32;
}

} // namespace gk::onnx_import

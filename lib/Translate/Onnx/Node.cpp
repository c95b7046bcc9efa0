// Reads the sizes and the types that a node names.

#include "Node.h"

#include "Tensors.h"

using llvm::StringRef;
using mlir::Type;

namespace gk::onnx_import {

Size Node::getSize(StringRef name) {
  Tensor x = getOperand(name);
  Sizes sizes = x && !x.getType().hasStaticShape() ? readSizes(reshape(x, {})) : getSizes(name);
  if (sizes.size() == 1)
    return sizes.front();
  refuse("'{0}' must be one integer, but holds {1}", name, sizes.size());
  return 1;
}

Size Node::toSize(Tensor number) {
  number = cast(reshape(number, {}), getIntegerType(64));
  return hasFailed() ? Size(1) : readSizes(number).front();
}

Size Node::require(Size size, Size holds, StringRef rule) {
  if (holds.getStatic() == 0)
    refuse("{0}", rule);
  if (holds.isStatic())
    return size;
  Size one = emit.sameSize(holds, 1);
  one.getValue().getDefiningOp()->setAttr(GkDialect::becauseAttr,
                                          emit.getOpBuilder().getStringAttr(rule));
  return size * one;
}

llvm::SmallVector<Tensor> Node::getScalars(StringRef name) {
  Tensor list = getOperand(name);
  if (list.getType().hasStaticShape() && list.getType().getNumElements() <= limits::maxRank)
    return known.getScalars(list);
  refuse("operand '{0}' must be a short list, of a known length, but is {1}", name, list.getType());
  return {};
}

Tensor Node::getTensorAttribute(StringRef name) {
  auto packed =
      llvm::dyn_cast_if_present<mlir::DictionaryAttr>(getAttribute<mlir::Attribute>(name));
  if (!packed) {
    auto value = getAttribute<mlir::ElementsAttr>(name);
    return value ? emit.constant(value) : Tensor();
  }
  const NarrowType *type = NarrowType::find(packed.getAs<mlir::IntegerAttr>("type").getInt());
  Tensor bytes = emit.constant(packed.getAs<mlir::ElementsAttr>("bytes"));
  return withNarrowType(type->decode(bytes, packed.getAs<mlir::DenseI64ArrayAttr>("shape")), type);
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

void Node::forgetBody() {
  auto forget = [&](mlir::ValueRange values) {
    for (mlir::Value value : values) {
      known.forget(value);
      narrow.erase(value);
    }
  };
  mlir::Block *body = emit.getOpBuilder().getInsertionBlock();
  forget(body->getArguments());
  body->walk([&](mlir::Block *nested) { forget(nested->getArguments()); });
  body->walk([&](mlir::Operation *op) { forget(op->getResults()); });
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

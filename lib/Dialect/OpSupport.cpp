// What the ops' verifiers and folders share.

#include "OpSupport.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

LogicalResult gk::verify(Operation *op, llvm::Error error) {
  return error ? op->emitOpError(llvm::toString(std::move(error))) : success();
}

llvm::Error gk::checkAxis(int64_t axis, int64_t rank) {
  if (axis >= 0 && axis < rank)
    return llvm::Error::success();
  return llvm::createStringError(llvm::formatv("axis {0} is outside [0, {1})", axis, rank));
}

Attribute gk::foldSplat(Attribute input, RankedTensorType type) {
  auto splat = dyn_cast_or_null<SplatElementsAttr>(input);
  if (!splat || !type.hasStaticShape() || type.getNumElements() == 0)
    return {};
  return splat.resizeSplat(type);
}

Attribute gk::foldByIndex(RankedTensorType type, function_ref<Attribute(ShapeRef)> elementAt) {
  if (!type.hasStaticShape() || type.getNumElements() > maxFoldedElements ||
      isa<ComplexType>(type.getElementType()))
    return {};
  SmallVector<Attribute> elements;
  Shape index(type.getRank());
  for (int64_t position = 0; position < type.getNumElements(); ++position) {
    elements.push_back(elementAt(index));
    for (int64_t axis = type.getRank() - 1; axis >= 0 && ++index[axis] == type.getDimSize(axis);)
      index[axis--] = 0;
  }
  return DenseElementsAttr::get(type, elements);
}

Attribute gk::elementAt(DenseElementsAttr constant, ShapeRef index) {
  int64_t position = 0;
  for (auto [size, at] : llvm::zip_equal(constant.getType().getShape(), index))
    position = position * size + at;
  return constant.getValues<Attribute>()[position];
}

int64_t gk::toInt64(Attribute integer) {
  auto attribute = cast<IntegerAttr>(integer);
  if (isUnsigned(attribute.getType()))
    return static_cast<int64_t>(attribute.getValue().getLimitedValue(INT64_MAX));
  return attribute.getValue().getSExtValue();
}

LogicalResult gk::verifyProductType(Operation *op) {
  Type from = getElementTypeOrSelf(op->getOperand(0)), to = getElementTypeOrSelf(op->getResult(0));
  if (from != to && !(to.isF32() && isa<Float16Type, BFloat16Type>(from)))
    return op->emitOpError() << "cannot give " << to << " products of " << from << " operands";
  return success();
}

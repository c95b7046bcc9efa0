// The ops on sizes.

#include "Dialect/Sizes.h"
#include "Families.h"
#include "OpSupport.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/SizeOps.cpp.inc"

template <>
void GkDialect::addFamily<SizeFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/SizeOps.cpp.inc"
      >();
}

LogicalResult DimOp::verify() {
  return gk::verify(*this, checkAxis(getAxis(), getInput().getType().getRank()));
}

OpFoldResult DimOp::fold(FoldAdaptor) {
  SizeSource source = findSizeSource(getInput(), getAxis());
  if (!source.value)
    return IntegerAttr::get(getType(), source.number);
  if (source.value.getType().isIndex())
    return source.value;
  if (source.value == getInput())
    return {};
  getInputMutable().assign(source.value);
  setAxis(source.number);
  return getResult();
}

OpFoldResult SameSizeOp::fold(FoldAdaptor) {
  return findSizeSource(getLhs()) == findSizeSource(getRhs()) ? getLhs() : OpFoldResult();
}

OpFoldResult BroadcastSizeOp::fold(FoldAdaptor) {
  auto covers = [](Value size, Value other) {
    auto earlier = size.getDefiningOp<BroadcastSizeOp>();
    return matchPattern(other, m_One()) || findSizeSource(size) == findSizeSource(other) ||
           (earlier && llvm::is_contained(earlier.getOperands(), other));
  };
  if (covers(getLhs(), getRhs()))
    return getLhs();
  return covers(getRhs(), getLhs()) ? getRhs() : OpFoldResult();
}

LogicalResult ReadSizeOp::verify() {
  RankedTensorType type = getInput().getType();
  if (failed(gk::verify(*this, checkShape(type.getShape()))))
    return failure();
  if (!type.hasStaticShape() || getPosition() < 0 || getPosition() >= type.getNumElements())
    return emitOpError() << "position " << getPosition() << " is not within " << type;
  return success();
}

OpFoldResult ReadSizeOp::fold(FoldAdaptor adaptor) {
  if (auto constant = dyn_cast_or_null<DenseElementsAttr>(adaptor.getInput()))
    return IntegerAttr::get(getType(), toInt64(constant.getValues<Attribute>()[getPosition()]));
  Operation *producer = getInput().getDefiningOp();
  if (auto fromSize = dyn_cast_or_null<FromSizeOp>(producer))
    return fromSize.getSize();

  // Looking through the ops that assemble shape tensors leaves no kernel for the size to wait on.
  if (auto reshape = dyn_cast_or_null<ReshapeOp>(producer);
      reshape && reshape.getInput().getType().hasStaticShape()) {
    getInputMutable().assign(reshape.getInput());
    return getResult();
  }
  auto concat = dyn_cast_or_null<ConcatOp>(producer);
  if (!concat || concat.getType().getRank() != 1)
    return {};
  int64_t position = getPosition();
  for (Value part : concat.getInputs()) {
    if (position < shapeOf(part)[0]) {
      getInputMutable().assign(part);
      break;
    }
    position -= shapeOf(part)[0];
  }
  setPosition(position);
  return getResult();
}

OpFoldResult FromSizeOp::fold(FoldAdaptor adaptor) {
  if (!adaptor.getSize())
    return {};
  return DenseElementsAttr::get(getType(), toInt64(adaptor.getSize()));
}

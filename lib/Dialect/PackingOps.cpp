// Packed constants and their layouts.

#include "gk/Dialect/PackingOps.h"

#include "Families.h"
#include "OpSupport.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/PackingOps.cpp.inc"

template <>
void GkDialect::addFamily<PackingFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/PackingOps.cpp.inc"
      >();
}

LogicalResult PackingAttr::verify(function_ref<InFlightDiagnostic()> emitError, int64_t,
                                  ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides,
                                  ArrayRef<int64_t> tiles) {
  if (sizes.empty() || strides.size() != sizes.size() || tiles.size() != sizes.size())
    return emitError() << "#gk.packing has " << sizes.size() << " sizes, " << strides.size()
                       << " strides and " << tiles.size()
                       << " tiles, but needs as many of each, and at least one";
  for (auto [name, list] : {std::pair("sizes", sizes), {"tiles", tiles}})
    if (*llvm::min_element(list) < 1)
      return emitError() << "#gk.packing has " << name << " = [" << list
                         << "], but needs entries of at least 1";
  return success();
}

SmallVector<int64_t> PackingAttr::getPackedShape() const {
  SmallVector<int64_t> shape;
  for (auto [size, tile] : llvm::zip_equal(getSizes(), getTiles()))
    shape.push_back(llvm::divideCeilSigned(size, tile));
  llvm::copy_if(getTiles(), std::back_inserter(shape), [](int64_t tile) { return tile > 1; });
  return shape;
}

/// Whether every element of the view is one of the first `count`.
static bool isViewWithin(PackingAttr packing, int64_t count) {
  int64_t lowest = packing.getOffset(), highest = lowest, reach = 0;
  for (auto [size, stride] : llvm::zip_equal(packing.getSizes(), packing.getStrides())) {
    int64_t &end = stride < 0 ? lowest : highest;
    if (llvm::MulOverflow(size - 1, stride, reach) || llvm::AddOverflow(end, reach, end))
      return false;
  }
  return lowest >= 0 && highest < count;
}

LogicalResult UnpackOp::verify() {
  if (Shape packed = getPacking().getPackedShape(); shapeOf(getInput()) != ShapeRef(packed))
    return emitOpError() << "has an operand of shape " << formatShape(shapeOf(getInput()))
                         << ", but its layout gives " << formatShape(packed);
  if (!getType().hasStaticShape())
    return emitOpError() << "gives " << getType() << ", but needs a static shape";
  if (failed(gk::verify(*this, checkShape(getType().getShape()))))
    return failure();
  if (!isViewWithin(getPacking(), getType().getNumElements()))
    return emitOpError() << "has a layout that reaches outside the " << getType().getNumElements()
                         << " elements of its result";
  if (!getInput().getDefiningOp<ConstantOp>())
    return emitOpError("needs a gk.constant as its operand");
  for (Operation *user : getResult().getUsers())
    if (!isa<KernelOp>(user))
      return emitOpError() << "is used by '" << user->getName()
                           << "', but only a gk.kernel can read a packed constant";
  return success();
}

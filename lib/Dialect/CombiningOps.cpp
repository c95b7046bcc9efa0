// Reductions, scans and matrix products.

#include "Families.h"
#include "OpSupport.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/CombiningOps.cpp.inc"

template <>
void GkDialect::addFamily<CombiningFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/CombiningOps.cpp.inc"
      >();
}

LogicalResult ReduceOp::verify() {
  return verifyResultShape(*this, inferReduceShape(shapeOf(getInput()), getAxes()));
}

OpFoldResult ReduceOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}

LogicalResult ScanOp::verify() {
  return gk::verify(*this, checkAxis(getAxis(), getType().getRank()));
}

LogicalResult MatMulOp::verify() {
  Type from = getLhs().getType().getElementType(), to = getType().getElementType();
  if (from != to && !(to.isF32() && isa<Float16Type, BFloat16Type>(from)))
    return emitOpError() << "cannot give " << to << " products of " << from << " operands";
  return verifyResultShape(*this, inferMatMulShape(shapeOf(getLhs()), shapeOf(getRhs())));
}

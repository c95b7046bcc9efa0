// The primitive that shows an element's bits.

#include "gk/Dialect/BitOps.h"

#include "Families.h"

using namespace mlir;
using namespace gk;

LogicalResult BitcastOp::verify() {
  Type from = getElementTypeOrSelf(getInput()), to = getType().getElementType();
  if (getElementBytes(from) != getElementBytes(to))
    return emitOpError() << from << " and " << to << " differ in width";
  return success();
}

#define GET_OP_CLASSES
#include "gk/Dialect/BitOps.cpp.inc"

template <>
void GkDialect::addFamily<BitFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/BitOps.cpp.inc"
      >();
}

// The elementwise primitives.

#include "Families.h"
#include "OpSupport.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/ElementwiseOps.cpp.inc"

template <>
void GkDialect::addFamily<ElementwiseFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ElementwiseOps.cpp.inc"
      >();
}

LogicalResult gk::detail::verifyElementwise(Operation *op) {
  // This runs before the checks that ODS generates, which report a type of the wrong kind.
  auto result = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!result)
    return success();
  for (Type type : op->getOperandTypes())
    if (auto operand = dyn_cast<RankedTensorType>(type);
        operand && operand.getShape() != result.getShape())
      return op->emitOpError() << "operand has shape " << formatShape(operand.getShape())
                               << ", but the result has " << formatShape(result.getShape())
                               << "; primitives do not broadcast";
  return verify(op, checkShape(result.getShape()));
}

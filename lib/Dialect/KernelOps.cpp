// The kernel region.

#include "Families.h"
#include "OpSupport.h"
#include "gk/Dialect/Attributes.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/KernelOps.cpp.inc"

template <>
void GkDialect::addFamily<KernelFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/KernelOps.cpp.inc"
      >();
}

LogicalResult KernelOp::verifyRegions() {
  Block &body = *getBody();
  if (!llvm::equal(body.getArgumentTypes(), getOperandTypes()))
    return emitOpError("body needs one argument of the same type for each operand");
  auto yield = body.empty() ? YieldOp() : dyn_cast<YieldOp>(body.back());
  if (!yield || !llvm::equal(yield.getOperandTypes(), getResultTypes()))
    return emitOpError("body needs to end in a gk.yield of the result types");
  for (Operation &op : body.without_terminator())
    if (!mayBeInKernel(&op))
      return op.emitOpError(
          "cannot be in a kernel, which holds only primitives on tensors, and no checks");
  Attribute buffers = (*this)->getAttr(BuffersAttr::key);
  return buffers ? BuffersAttr::verifyOn(*this, buffers) : success();
}

// Shape inference for softmax and dropout. The other activations are elementwise.

#include "gk/Dialect/ActivationOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

static llvm::Expected<Shapes> inferSoftmaxShapes(Value input, ArrayRef<int64_t> axes) {
  ShapeRule rule;
  rule.check(normalizeAxes(axes, tensorType(input).getRank()));
  return rule.give({Shape(shapeOf(input))});
}

llvm::Expected<Shapes> SoftmaxOp::inferShapes() {
  return inferSoftmaxShapes(getInput(), getAxes());
}

llvm::Expected<Shapes> LogSoftmaxOp::inferShapes() {
  return inferSoftmaxShapes(getInput(), getAxes());
}

llvm::Expected<Shapes> HardmaxOp::inferShapes() {
  return inferSoftmaxShapes(getInput(), getAxis());
}

llvm::Expected<Shapes> DropoutOp::inferShapes() {
  ShapeRule rule;
  rule.isProbability("keep", getKeep());
  return rule.give(Shapes(2, rule.broadcast(getOperands())));
}

#define GET_OP_CLASSES
#include "gk/Dialect/ActivationOps.cpp.inc"

template <>
void GkDialect::addFamily<ActivationFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ActivationOps.cpp.inc"
      >();
}

// Shape inference for the arithmetic composites that have a rule of their own.

#include "gk/Dialect/ArithmeticOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

llvm::Expected<Shapes> AddNOp::inferShapes() {
  ShapeRule rule;
  if (getInputs().empty())
    rule.fail("there is nothing to add");
  return rule.give({rule.broadcast(getInputs())});
}

llvm::Expected<Shapes> BiasAddOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasShape("bias", getBias(), rule.sizeAlong(getAxis(), input));
  return rule.give({Shape(input)});
}

#define GET_OP_CLASSES
#include "gk/Dialect/ArithmeticOps.cpp.inc"

template <>
void GkDialect::addFamily<ArithmeticFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ArithmeticOps.cpp.inc"
      >();
}

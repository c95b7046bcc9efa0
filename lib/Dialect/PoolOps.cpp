// Shape inference for pooling.

#include "gk/Dialect/PoolOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

template <typename Op>
static llvm::Expected<Shapes> inferPooledShapes(Op op, ShapeRule rule = {}) {
  rule.hasRankFrom("input", op.getInput(), 2);
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(op.getInput());
  Shape result(input.take_front(2));
  result.append(rule.slide(input.drop_front(2), op.getWindow(), op.getStrides(), op.getDilations(),
                           op.getLow(), op.getHigh(), op.getCeil()));
  return rule.give(Shapes(op->getNumResults(), result));
}

llvm::Expected<Shapes> MaxPoolOp::inferShapes() { return inferPooledShapes(*this); }
llvm::Expected<Shapes> AveragePoolOp::inferShapes() { return inferPooledShapes(*this); }

llvm::Expected<Shapes> AveragePoolGradOp::inferShapes() {
  ShapeRule rule;
  if (Shapes pooled = rule.check(inferPooledShapes(*this)); rule)
    rule.hasShape("dy", getDy(), pooled.front());
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> LpPoolOp::inferShapes() {
  ShapeRule rule;
  rule.isPositive("p", getP());
  return inferPooledShapes(*this, rule);
}

#define GET_OP_CLASSES
#include "gk/Dialect/PoolOps.cpp.inc"

template <>
void GkDialect::addFamily<PoolFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/PoolOps.cpp.inc"
      >();
}

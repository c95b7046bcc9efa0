// Shape inference for means and variances, and the gradients that are given them.

#include "gk/Dialect/StatisticsOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

llvm::Expected<Shapes> MomentsOp::inferShapes() {
  ShapeRule rule;
  Shape kept = rule.reduce(shapeOf(getInput()), getAxes(), /*keepDims=*/false);
  return rule.give({kept, kept});
}

llvm::Expected<Shapes> MergeMomentsOp::inferShapes() {
  ShapeRule rule;
  ShapeRef means = shapeOf(getMeans());
  rule.hasRank("means", getMeans(), 2);
  rule.hasShape("variances", getVariances(), means);
  rule.hasShape("counts", getCounts(), rule.sizeAlong(0, means));
  Shape channels{rule.sizeAlong(1, means)};
  return rule.give({channels, channels});
}

llvm::Expected<Shapes> RmsNormGradOp::inferShapes() {
  ShapeRule rule;
  ShapeRef x = shapeOf(getX());
  Shape parameters(x.drop_front(rule.boundary(getAxis(), x)));
  rule.broadcastsTo("dy", getDy(), x);
  rule.broadcastsTo("gamma", getGamma(), x);
  rule.broadcastsTo("rstd", getRstd(), x);
  return rule.give({Shape(x), parameters});
}

llvm::Expected<Shapes> BatchNormInputGradOp::inferShapes() {
  ShapeRule rule;
  ShapeRef x = shapeOf(getX());
  rule.broadcastsTo("dy", getDy(), x);
  Shape known = rule.hasShape("gamma", getGamma(), rule.sizeAlong(getAxis(), x));
  known = rule.hasShape("mean", getMean(), known);
  known = rule.hasShape("rstd", getRstd(), known);
  known = rule.hasShape("drift", getDrift(), known);
  rule.hasShape("covariance", getCovariance(), known);
  return rule.give({Shape(x)});
}

#define GET_OP_CLASSES
#include "gk/Dialect/StatisticsOps.cpp.inc"

template <>
void GkDialect::addFamily<StatisticsFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/StatisticsOps.cpp.inc"
      >();
}

// Shape inference for the gradients.

#include "gk/Dialect/GradientOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

llvm::Expected<Shapes> DropoutGradOp::inferShapes() {
  ShapeRule rule;
  rule.isProbability("keep", getKeep());
  return rule.give({rule.broadcast(getOperands())});
}

llvm::Expected<Shapes> ExtremumGradOp::inferShapes() {
  ShapeRule rule;
  rule.isMaxOrMin(getCombiner());
  rule.broadcast(getOperands());
  return rule.give({Shape(shapeOf(getLhs())), Shape(shapeOf(getRhs()))});
}

llvm::Expected<Shapes> BiasAddGradOp::inferShapes() {
  ShapeRule rule;
  return rule.give({Shape{rule.sizeAlong(getAxis(), shapeOf(getDy()))}});
}

static llvm::Expected<Shapes> inferSoftmaxGradShapes(ShapeRef dy, Value y, Value scale,
                                                     ArrayRef<int64_t> axes) {
  ShapeRule rule;
  rule.check(normalizeAxes(axes, std::ssize(dy)));
  rule.broadcastsTo("y", y, dy);
  rule.broadcastsTo("scale", scale, dy);
  return rule.give({Shape(dy)});
}

llvm::Expected<Shapes> SoftmaxGradOp::inferShapes() {
  return inferSoftmaxGradShapes(shapeOf(getDy()), getY(), getScale(), getAxes());
}

llvm::Expected<Shapes> LogSoftmaxGradOp::inferShapes() {
  return inferSoftmaxGradShapes(shapeOf(getDy()), getY(), /*scale=*/{}, getAxes());
}

llvm::Expected<Shapes> LayerNormGradOp::inferShapes() {
  ShapeRule rule;
  ShapeRef x = shapeOf(getX());
  rule.boundary(getAxis(), x);
  Shape parameters(x.drop_front(rule.boundary(getParamsAxis(), x)));
  rule.broadcastsTo("dy", getDy(), x);
  rule.broadcastsTo("gamma", getGamma(), x);
  rule.broadcastsTo("mean", getMean(), x);
  rule.broadcastsTo("variance", getVariance(), x);
  return rule.give({Shape(x), parameters, parameters});
}

llvm::Expected<Shapes> BatchNormGradOp::inferShapes() {
  ShapeRule rule;
  ShapeRef x = shapeOf(getX());
  Shape channels{rule.sizeAlong(getAxis(), x)};
  rule.broadcastsTo("dy", getDy(), x);
  Shape known = rule.hasShape("gamma", getGamma(), channels);
  known = rule.hasShape("mean", getMean(), known);
  rule.hasShape("spread", getSpread(), known);
  return rule.give({Shape(x), channels, channels});
}

#define GET_OP_CLASSES
#include "gk/Dialect/GradientOps.cpp.inc"

template <>
void GkDialect::addFamily<GradientFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/GradientOps.cpp.inc"
      >();
}

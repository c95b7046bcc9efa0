// Shape inference for the normalisations.

#include "gk/Dialect/NormOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

/// The shape of a statistic over `axis` and all after it.
static Shape inferRowShape(ShapeRule &rule, ShapeRef input, int64_t axis) {
  Shape rows(input.take_front(rule.boundary(axis, input)));
  rows.resize(input.size(), 1);
  return rows;
}

/// Checks that the operands after the input, which have these names, hold a number a channel.
static void checkChannels(ShapeRule &rule, Operation *op, int64_t axis, ArrayRef<StringRef> names) {
  Shape channels{rule.sizeAlong(axis, shapeOf(op->getOperand(0)))};
  for (auto [name, operand] : llvm::zip(names, op->getOperands().drop_front()))
    channels = rule.hasShape(name, operand, channels);
}

llvm::Expected<Shapes> LayerNormOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  Shape rows = inferRowShape(rule, input, getAxis());
  rule.broadcastsTo("gamma", getGamma(), input);
  rule.broadcastsTo("beta", getBeta(), input);
  return rule.give({Shape(input), rows, rows});
}

llvm::Expected<Shapes> RmsNormOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  Shape rows = inferRowShape(rule, input, getAxis());
  rule.broadcastsTo("gamma", getGamma(), input);
  return rule.give({Shape(input), rows});
}

llvm::Expected<Shapes> GroupNormOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasRankFrom("input", getInput(), 2);
  rule.atLeast("groups", getGroups(), 1);
  rule.divide(rule.sizeAlong(1, input), getGroups(), "channels");
  checkChannels(rule, *this, 1, {"gamma", "beta"});
  Shape groups{rule.sizeAlong(0, input), getGroups()};
  return rule.give({Shape(input), groups, groups});
}

llvm::Expected<Shapes> BatchNormOp::inferShapes() {
  ShapeRule rule;
  checkChannels(rule, *this, getAxis(), {"gamma", "beta", "mean", "variance"});
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> BatchNormTrainingOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  checkChannels(rule, *this, getAxis(), {"gamma", "beta", "running_mean", "running_variance"});
  Shape channels{rule.sizeAlong(getAxis(), input)};
  return rule.give({Shape(input), channels, channels, channels, channels});
}

llvm::Expected<Shapes> StandardizeOp::inferShapes() {
  ShapeRule rule;
  rule.check(normalizeAxes(getAxes(), getInput().getType().getRank()));
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> LpNormalizeOp::inferShapes() {
  ShapeRule rule;
  rule.isPositive("p", getP());
  rule.check(normalizeAxes(getAxes(), getInput().getType().getRank()));
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> LocalResponseNormOp::inferShapes() {
  ShapeRule rule;
  rule.hasRankFrom("input", getInput(), 2);
  rule.atLeast("size", getSize(), 1);
  return rule.give({Shape(shapeOf(getInput()))});
}

#define GET_OP_CLASSES
#include "gk/Dialect/NormOps.cpp.inc"

template <>
void GkDialect::addFamily<NormFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/NormOps.cpp.inc"
      >();
}

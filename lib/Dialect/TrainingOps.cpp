// Shape inference for the losses. The optimisers are elementwise.

#include "gk/Dialect/TrainingOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

llvm::Expected<Shapes> SoftmaxCrossEntropyOp::inferShapes() {
  ShapeRule rule;
  ShapeRef logits = shapeOf(getLogits());
  rule.hasRankFrom("logits", getLogits(), 1);
  rule.broadcastsTo("labels", getLabels(), logits);
  return rule.give({rule.reduce(logits, -1, /*keepDims=*/false), Shape(logits)});
}

llvm::Expected<Shapes> NllLossOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasRankFrom("input", getInput(), 2);
  rule.hasShape("targets", getTargets(), rule.reduce(input, 1, /*keepDims=*/false));
  rule.hasShape("weight", getWeight(), rule.sizeAlong(1, input));
  return rule.give({getReduction() == "none" ? Shape(shapeOf(getTargets())) : Shape()});
}

#define GET_OP_CLASSES
#include "gk/Dialect/TrainingOps.cpp.inc"

template <>
void GkDialect::addFamily<TrainingFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/TrainingOps.cpp.inc"
      >();
}

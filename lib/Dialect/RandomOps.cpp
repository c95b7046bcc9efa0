// Shape inference for seeded random numbers.

#include "gk/Dialect/RandomOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

template <typename Op>
static llvm::Expected<Shapes> inferDrawnShape(Op op, bool isValid, StringRef complaint) {
  ShapeRule rule;
  rule.hasRank("seed", op.getSeed(), 0);
  if (!isValid)
    rule.fail(complaint);
  return rule.give({Shape(shapeOf(op.getInput()))});
}

llvm::Expected<Shapes> RandomUniformOp::inferShapes() {
  return inferDrawnShape(*this, std::isfinite(getHigh() - getLow()) && getLow() <= getHigh(),
                         "'low' and 'high' must be finite, and must ascend");
}

llvm::Expected<Shapes> RandomNormalOp::inferShapes() {
  return inferDrawnShape(*this, std::isfinite(getMean() + getDeviation()) && getDeviation() >= 0,
                         "the mean and the deviation must be finite, and the latter not negative");
}

llvm::Expected<Shapes> MultinomialOp::inferShapes() {
  ShapeRule rule;
  Shape logits = rule.hasShape("logits", getLogits(), {unknownSize, unknownSize});
  return rule.give({rule.hasShape("random", getRandom(), {logits[0], unknownSize})});
}

#define GET_OP_CLASSES
#include "gk/Dialect/RandomOps.cpp.inc"

template <>
void GkDialect::addFamily<RandomFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/RandomOps.cpp.inc"
      >();
}

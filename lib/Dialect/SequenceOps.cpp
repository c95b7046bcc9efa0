// Shape inference for scans, reversals and caches along a sequence, and products by experts.

#include "gk/Dialect/SequenceOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

static llvm::Expected<Shapes> inferScannedShape(Value input, int64_t axis) {
  ShapeRule rule;
  rule.sizeAlong(axis, shapeOf(input));
  return rule.give({Shape(shapeOf(input))});
}

llvm::Expected<Shapes> CumProdOp::inferShapes() { return inferScannedShape(getInput(), getAxis()); }

llvm::Expected<Shapes> LogCumSumExpOp::inferShapes() {
  return inferScannedShape(getInput(), getAxis());
}

llvm::Expected<Shapes> ReverseSequenceOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasRankFrom("input", getInput(), 2);
  if (rule)
    rule.hasShape("lengths", getLengths(), input[getTimeFirst() ? 1 : 0]);
  return rule.give({Shape(input)});
}

llvm::Expected<Shapes> UpdateCacheOp::inferShapes() {
  ShapeRule rule;
  Shape cache(shapeOf(getCache())), updates(cache);
  int64_t axis = rule.check(normalizeAxis(getAxis(), std::ssize(cache)));
  if (axis == 0)
    rule.fail("the axis must not be that of the batch");
  if (!rule)
    return rule.give();
  updates[axis] = unknownSize;
  rule.hasShape("starts", getStarts(), rule.hasShape("updates", getUpdates(), updates).front());
  return rule.give({cache});
}

llvm::Expected<Shapes> GroupedMatMulOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("input", getInput(), 2);
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(getInput());
  Shape weights(3, unknownSize);
  weights[getTransposed() ? 2 : 1] = input[1];
  weights = rule.hasShape("weights", getWeights(), weights);
  int64_t columns = weights[getTransposed() ? 1 : 2];
  rule.hasShape("bias", getBias(), {weights[0], columns});
  Shape result = rule.hasShape("groups", getGroups(), {input[0], unknownSize});
  result.push_back(columns);
  return rule.give({result});
}

#define GET_OP_CLASSES
#include "gk/Dialect/SequenceOps.cpp.inc"

template <>
void GkDialect::addFamily<SequenceFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/SequenceOps.cpp.inc"
      >();
}

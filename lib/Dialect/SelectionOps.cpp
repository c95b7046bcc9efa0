// Shape inference for the ops that sort elements, or choose among them by their values.

#include "gk/Dialect/SelectionOps.h"

#include "Families.h"
#include "ShapeRule.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace gk;

/// The shape of `tensor`, with `size` along `axis`.
static Shape resizeAxis(ShapeRule &rule, Value tensor, int64_t axis, int64_t size) {
  Shape shape(shapeOf(tensor));
  axis = rule.check(normalizeAxis(axis, std::ssize(shape)));
  if (rule)
    shape[axis] = size;
  return shape;
}

llvm::Expected<Shapes> SortOp::inferShapes() {
  ShapeRule rule;
  rule.sizeAlong(getAxis(), shapeOf(getInput()));
  return rule.give(Shapes(2, Shape(shapeOf(getInput()))));
}

llvm::Expected<Shapes> TopKOp::inferShapes() {
  ShapeRule rule;
  rule.hasEntries("count", getCount(), 1);
  rule.listsSizes("count", getCount(), getDynamicCount());
  int64_t length = rule.sizeAlong(getAxis(), shapeOf(getInput()));
  if (!rule)
    return rule.give();
  int64_t count = getCount().front();
  if (length != unknownSize && count > length)
    rule.fail("asks for " + Twine(count) + " elements, but the axis has only " + Twine(length));
  return rule.give(Shapes(2, resizeAxis(rule, getInput(), getAxis(), count)));
}

llvm::Expected<Shapes> NonZeroOp::inferShapes() {
  return Shapes{Shape{getInput().getType().getRank(), unknownSize}};
}

llvm::Expected<Shapes> CompressOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("condition", getCondition(), 1);
  return rule.give({resizeAxis(rule, getInput(), getAxis(), unknownSize)});
}

llvm::Expected<Shapes> UniqueOp::inferShapes() {
  ShapeRule rule;
  Shape all{rule.sizeAlong(getAxis(), shapeOf(getInput()))}, distinct{unknownSize};
  return rule.give({resizeAxis(rule, getInput(), getAxis(), unknownSize), distinct, all, distinct});
}

llvm::Expected<Shapes> NonMaxSuppressionOp::inferShapes() {
  ShapeRule rule;
  Shape boxes = rule.hasShape("boxes", getBoxes(), {unknownSize, unknownSize, 4});
  if (rule)
    rule.hasShape("scores", getScores(), {boxes[0], unknownSize, boxes[1]});
  rule.holdsOneElement("limit", getLimit());
  rule.holdsOneElement("iou_threshold", getIouThreshold());
  rule.holdsOneElement("score_threshold", getScoreThreshold());
  return rule.give({Shape{unknownSize, 3}});
}

#define GET_OP_CLASSES
#include "gk/Dialect/SelectionOps.cpp.inc"

template <>
void GkDialect::addFamily<SelectionFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/SelectionOps.cpp.inc"
      >();
}

// Shape inference for the composite gathers and scatters.

#include "gk/Dialect/LookupOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

llvm::Expected<Shapes> TakeOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  int64_t axis = rule.check(normalizeAxis(getAxis(), std::ssize(input)));
  return rule.give({rule.check(inferGatherShape(input, shapeOf(getIndices()), axis))});
}

/// The shape that gk.gather_elements reads.
static Shape inferElementsShape(ShapeRule &rule, ShapeRef input, Value indices, int64_t axis) {
  rule.sizeAlong(axis, input);
  rule.hasRank("indices", indices, input.size());
  return Shape(shapeOf(indices));
}

/// The shape that gk.gather_nd reads.
static Shape inferSlicesShape(ShapeRule &rule, ShapeRef input, Value indices, int64_t batchAxes) {
  rule.atLeast("batch_axes", batchAxes, 0);
  rule.hasRankFrom("indices", indices, static_cast<size_t>(batchAxes) + 1);
  if (!rule)
    return {};
  Shape result(shapeOf(indices));
  int64_t depth = result.back();
  if (depth == unknownSize || depth > std::ssize(input) - batchAxes) {
    rule.fail("'indices' has shape " + formatShape(result) + ", but must end in a static size of " +
              "at most " + Twine(std::ssize(input) - batchAxes));
    return {};
  }
  Shape expected(result);
  llvm::copy(input.take_front(batchAxes), expected.begin());
  rule.hasShape("indices", indices, expected);
  result.pop_back();
  llvm::append_range(result, input.drop_front(batchAxes + depth));
  return result;
}

llvm::Expected<Shapes> GatherElementsOp::inferShapes() {
  ShapeRule rule;
  return rule.give({inferElementsShape(rule, shapeOf(getInput()), getIndices(), getAxis())});
}

llvm::Expected<Shapes> GatherNdOp::inferShapes() {
  ShapeRule rule;
  return rule.give({inferSlicesShape(rule, shapeOf(getInput()), getIndices(), getBatchAxes())});
}

llvm::Expected<Shapes> ScatterElementsOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasShape("updates", getUpdates(), inferElementsShape(rule, input, getIndices(), getAxis()));
  return rule.give({Shape(input)});
}

llvm::Expected<Shapes> ScatterNdOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasShape("updates", getUpdates(), inferSlicesShape(rule, input, getIndices(), 0));
  return rule.give({Shape(input)});
}

#define GET_OP_CLASSES
#include "gk/Dialect/LookupOps.cpp.inc"

template <>
void GkDialect::addFamily<LookupFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/LookupOps.cpp.inc"
      >();
}

// Shape inference and verifiers for the layers.

#include "gk/Dialect/LayerOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

static Shape getMatrices(Value operand, bool isTransposed) {
  Shape shape(shapeOf(operand));
  if (isTransposed)
    std::swap(shape.end()[-2], shape.end()[-1]);
  return shape;
}

llvm::Expected<Shapes> DenseOp::inferShapes() {
  ShapeRule rule;
  rule.hasRankFrom("lhs", getLhs(), 2);
  rule.hasRankFrom("rhs", getRhs(), 2);
  if (!rule)
    return rule.give();
  Shape lhs = getMatrices(getLhs(), getTransposeLhs());
  Shape rhs = getMatrices(getRhs(), getTransposeRhs());
  Shape result =
      rule.check(inferBroadcastShape(ShapeRef(lhs).drop_back(2), ShapeRef(rhs).drop_back(2)));
  if (failed(verifyCompatibleDims({lhs.back(), rhs.end()[-2]})))
    rule.fail("shapes " + formatShape(lhs) + " and " + formatShape(rhs) +
              " are not (batch..., M, K) and (batch..., K, N)");
  result.append({lhs.end()[-2], rhs.back()});
  rule.broadcastsTo("bias", getBias(), result);
  return rule.give({result});
}

LogicalResult DenseOp::verify() {
  Type element = getType().getElementType();
  for (Value operand : getOperands())
    if (Type other = getElementTypeOrSelf(operand);
        other != element && (other.isInteger() || element.isInteger()))
      return emitOpError() << "mixes " << other << " and " << element
                           << ", but only float types may differ";
  return success();
}

llvm::Expected<Shapes> ConvOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput()), filter = shapeOf(getFilter());
  rule.hasRankFrom("input", getInput(), 2);
  rule.hasRank("filter", getFilter(), input.size());
  rule.atLeast("groups", getGroups(), 1);
  if (!rule)
    return rule.give();
  if (ShapedType::isDynamicShape(filter.drop_front(2)))
    rule.fail("the filter's window " + formatShape(filter.drop_front(2)) + " must be static");
  Shape expected(filter);
  expected[1] = rule.divide(input[1], getGroups(), "input channels");
  rule.divide(filter[0], getGroups(), "output channels");
  rule.hasShape("filter", getFilter(), expected);
  rule.hasShape("bias", getBias(), filter[0]);
  Shape result{input[0], filter[0]};
  result.append(rule.slide(input.drop_front(2), filter.drop_front(2), getStrides(), getDilations(),
                           getLow(), getHigh()));
  return rule.give({result});
}

llvm::Expected<Shapes> AttentionOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("query", getQuery(), 4);
  rule.hasRank("key", getKey(), 4);
  rule.hasRank("value", getValue(), 4);
  if (getStage() < 0 || getStage() > 3)
    rule.fail("'stage' must lie in [0, 3], not " + Twine(getStage()));
  if (getPast() && !getCausal())
    rule.fail("'past' has a meaning only with 'causal'");
  if (!rule)
    return rule.give();
  ShapeRef query = shapeOf(getQuery());
  Shape key = rule.hasShape("key", getKey(), {query[0], unknownSize, unknownSize, query[3]});
  Shape value = rule.hasShape("value", getValue(), {key[0], key[1], key[2], unknownSize});
  if (query[1] != value[1])
    rule.divide(query[1], value[1], "query heads");
  Shape scores{query[0], query[1], query[2], key[2]};
  rule.broadcastsTo("mask", getMask(), scores);
  Shapes results{{query[0], query[1], query[2], value[3]}, scores};
  results.resize(getNumResults());
  return rule.give(results);
}

llvm::Expected<Shapes> RotaryEmbeddingOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("input", getInput(), 4);
  rule.hasRankFrom("cos", getCos(), 1);
  rule.hasRankFrom("sin", getSin(), 1);
  if (getHeadAxis() != 1 && getHeadAxis() != 2)
    rule.fail("'head_axis' must be 1 or 2, not " + Twine(getHeadAxis()));
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(getInput()), cos = shapeOf(getCos()), sin = shapeOf(getSin());
  int64_t pairs = cos.back(), length = input[3 - getHeadAxis()];
  if (pairs == unknownSize || pairs != sin.back())
    rule.fail("'cos' and 'sin' must end in one static size, but have shapes " + formatShape(cos) +
              " and " + formatShape(sin));
  if (input[3] != unknownSize && pairs > input[3] / 2)
    rule.fail(Twine(pairs) + " pairs do not fit in " + Twine(input[3]) + " features");
  if (getPositions()) {
    rule.hasRank("cos", getCos(), 2);
    rule.hasRank("sin", getSin(), 2);
    rule.broadcastsTo("positions", getPositions(), {input[0], length});
  } else {
    rule.broadcastsTo("cos", getCos(), {input[0], length, pairs});
    rule.broadcastsTo("sin", getSin(), {input[0], length, pairs});
  }
  return rule.give({Shape(input)});
}

#define GET_OP_CLASSES
#include "gk/Dialect/LayerOps.cpp.inc"

template <>
void GkDialect::addFamily<LayerFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/LayerOps.cpp.inc"
      >();
}

// Shape inference and verifiers for the layers.

#include "gk/Dialect/LayerOps.h"

#include "Families.h"
#include "ShapeRule.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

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

/// The labels of one term of an equation, in which `...` stands for `spare` axes.
static Shape parseTerm(ShapeRule &rule, StringRef term, int64_t spare) {
  Shape labels;
  if (term.count("...") > 1)
    rule.fail("the term '" + term + "' has more than one '...'");
  for (StringRef rest = term; rule && !rest.empty();) {
    if (rest.consume_front("...")) {
      llvm::append_range(labels, llvm::seq<int64_t>(-spare, 0));
      continue;
    }
    if (!llvm::isAlpha(rest.front()))
      rule.fail("the term '" + term + "' may hold only letters and '...'");
    labels.push_back(rest.front());
    rest = rest.drop_front();
  }
  return labels;
}

/// The result's term for an equation that has none.
static std::string getImplicitTerm(StringRef equation) {
  std::string letters;
  llvm::copy_if(equation, std::back_inserter(letters),
                [&](char letter) { return llvm::isAlpha(letter) && equation.count(letter) == 1; });
  llvm::sort(letters);
  return "..." + letters;
}

llvm::Expected<Shapes> EinsumOp::parseEquation() {
  ShapeRule rule;
  std::string equation = getEquation().str();
  llvm::erase(equation, ' ');
  if (!StringRef(equation).contains("->"))
    equation += "->" + getImplicitTerm(equation);
  auto [inputs, output] = StringRef(equation).split("->");
  SmallVector<StringRef> terms;
  inputs.split(terms, ',');
  if (terms.size() != getNumOperands())
    rule.fail("the equation is for " + Twine(terms.size()) + " operands, but there are " +
              Twine(getNumOperands()));

  Shapes labels;
  int64_t widest = 0;
  for (auto [term, input] : llvm::zip(terms, getInputs())) {
    int64_t rank = tensorType(input).getRank();
    int64_t spare = std::max<int64_t>(rank - llvm::count_if(term, llvm::isAlpha), 0);
    widest = std::max(widest, spare);
    if (std::ssize(labels.emplace_back(parseTerm(rule, term, spare))) != rank)
      rule.fail("the term '" + term + "' does not fit shape " + formatShape(shapeOf(input)));
  }
  labels.push_back(parseTerm(rule, output, widest));
  if (widest > 0 && !output.contains("..."))
    rule.fail("the result's term '" + output + "' lacks '...'");
  for (char letter : llvm::make_filter_range(output, llvm::isAlpha))
    if (output.count(letter) > 1 || !inputs.contains(letter))
      rule.fail("'" + Twine(letter) + "' must occur once in the result, and in some operand");
  if (!rule)
    return rule.give();
  return labels;
}

llvm::Expected<Shapes> EinsumOp::inferShapes() {
  ShapeRule rule;
  Shapes labels = rule.check(parseEquation());
  if (!rule)
    return rule.give();
  // The sizes that the operands give each label, as a shape of one axis.
  std::map<int64_t, Shape> sizes;
  for (auto [term, input] : llvm::zip(labels, getInputs())) {
    std::map<int64_t, Shape> own;
    for (auto [label, size] : llvm::zip_equal(term, shapeOf(input)))
      own[label].push_back(size);
    for (auto &[label, repeats] : own) {
      if (failed(verifyCompatibleDims(repeats)))
        rule.fail("a diagonal needs equal sizes, not " + formatShape(repeats));
      sizes[label] = rule.check(inferBroadcastShape(sizes[label], *llvm::max_element(repeats)));
    }
  }
  Shape result;
  for (int64_t label : labels.back())
    result.append(sizes[label]);
  return rule.give({result});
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
  if (getStage() < 0 || getStage() > 4)
    rule.fail("'stage' must lie in [0, 4], not " + Twine(getStage()));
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

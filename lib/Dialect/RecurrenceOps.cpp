// Shape inference for recurrent layers, linear attention and determinants.

#include "gk/Dialect/RecurrenceOps.h"

#include "Families.h"
#include "RecurrentActivations.h"
#include "ShapeRule.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

template <typename Op>
static void checkActivations(ShapeRule &rule, Op op) {
  size_t count = op.getDirectionCount() * std::size(Op::defaultActivations);
  ArrayRef<Attribute> names =
      op.getActivations() ? op.getActivations()->getValue() : ArrayRef<Attribute>();
  if (op.getActivations() && names.size() != count)
    rule.fail(
        llvm::formatv("'activations' has length {0}, but should have {1}", names.size(), count));
  for (std::optional<ArrayRef<float>> numbers : {op.getAlphas(), op.getBetas()})
    if (numbers && numbers->size() != names.size())
      rule.fail("'alphas' and 'betas' need one number for each of 'activations'");
  for (Attribute name : names) {
    const auto *known = llvm::find_if(recurrentActivations, [&](const RecurrentActivation &f) {
      return f.name == cast<StringAttr>(name);
    });
    if (known == std::end(recurrentActivations))
      rule.fail(llvm::formatv("the activation {0} is unknown", name));
    else if ((known->alpha && !op.getAlphas()) || (known->beta && !op.getBetas()))
      rule.fail(llvm::formatv("the activation {0} needs 'alphas'{1}", name,
                              known->beta ? " and 'betas'" : ""));
  }
}

template <typename Op>
static llvm::Expected<Shapes> inferLayerShapes(Op op, Value cell = {}, Value peepholes = {}) {
  ShapeRule rule;
  checkActivations(rule, op);
  if (std::optional<double> clip = op.getClip(); clip && (std::isnan(*clip) || *clip < 0))
    rule.fail(llvm::formatv("'clip' must be at least 0, not {0:e}", *clip));
  rule.hasRank("input", op.getInput(), 3);
  rule.hasRank("recurrence", op.getRecurrence(), 3);
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(op.getInput());
  bool isBatchFirst = op.getBatchFirst();
  int64_t steps = input[isBatchFirst ? 1 : 0], batch = input[isBatchFirst ? 0 : 1];
  int64_t directions = op.getDirectionCount(), hidden = shapeOf(op.getRecurrence())[2];
  auto times = [&](int64_t count) { return multiplyAll({count, hidden}); };
  rule.hasShape("recurrence", op.getRecurrence(), {directions, times(Op::gateCount), hidden});
  rule.hasShape("weights", op.getWeights(), {directions, times(Op::gateCount), input[2]});
  rule.hasShape("bias", op.getBias(), {directions, times(2 * Op::gateCount)});
  rule.hasShape("peepholes", peepholes, {directions, times(3)});
  rule.hasShape("lengths", op.getLengths(), batch);
  Shape state = isBatchFirst ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  rule.hasShape("initial_hidden", op.getInitialHidden(), state);
  rule.hasShape("initial_cell", cell, state);
  Shapes shapes(op->getNumResults(), state);
  shapes.front() = rule.insert(state, isBatchFirst ? 1 : 0, steps);
  return rule.give(shapes);
}

llvm::Expected<Shapes> RnnOp::inferShapes() { return inferLayerShapes(*this); }

llvm::Expected<Shapes> GruOp::inferShapes() { return inferLayerShapes(*this); }

llvm::Expected<Shapes> LstmOp::inferShapes() {
  return inferLayerShapes(*this, getInitialCell(), getPeepholes());
}

llvm::Expected<Shapes> LinearAttentionOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("query", getQuery(), 4);
  if (!rule)
    return rule.give();
  ShapeRef query = shapeOf(getQuery());
  int64_t batch = query[0], steps = query[1];
  Shape key = rule.hasShape("key", getKey(), {batch, steps, unknownSize, query[3]});
  Shape value = rule.hasShape("value", getValue(), {batch, steps, unknownSize, unknownSize});
  int64_t heads = value[2], most = std::max(query[2], heads);
  if (std::min({query[2], key[2], heads}) < 1)
    rule.fail("the numbers of heads must be static and positive");
  rule.divide(heads, key[2], "heads of the value");
  rule.divide(most, std::min(query[2], heads), "heads");
  Shape state{batch, heads, query[3], value[3]};
  rule.hasShape("initial_state", getInitialState(), state);
  rule.broadcastsTo("decay", getDecay(), {batch, steps, heads, query[3]});
  rule.broadcastsTo("rate", getRate(), {batch, steps, heads});
  Shapes shapes{{batch, steps, most, value[3]}, state};
  if (getNumResults() > 2)
    shapes.push_back(rule.insert(state, 1, steps));
  return rule.give(shapes);
}

llvm::Expected<Shapes> DetOp::inferShapes() {
  ShapeRule rule;
  rule.hasRankFrom("input", getInput(), 2);
  if (!rule)
    return rule.give();
  Shape square(shapeOf(getInput()));
  square.back() = square.end()[-2];
  rule.hasShape("input", getInput(), square);
  return rule.give({Shape(ShapeRef(square).drop_back(2))});
}

#define GET_OP_CLASSES
#include "gk/Dialect/RecurrenceOps.cpp.inc"

template <>
void GkDialect::addFamily<RecurrenceFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/RecurrenceOps.cpp.inc"
      >();
}

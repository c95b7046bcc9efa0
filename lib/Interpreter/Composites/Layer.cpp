// Dense, convolution, attention and rotary embedding.

#include "Dialect/Plain.h"
#include "Formulas.h"
#include "gk/Dialect/LayerOps.h"

namespace gk::interpreter {

static Dense evaluateDense(DenseOp op, const Frame &in) {
  Dense lhs = in[op.getLhs()], rhs = in[op.getRhs()];
  Dense y = matmul(op.getTransposeLhs() ? swapAxes(lhs, -1, -2) : lhs,
                   op.getTransposeRhs() ? swapAxes(rhs, -1, -2) : rhs);
  return op.getBias() ? y + broadcastTo(in[op.getBias()], y.shape()) : y;
}

static Dense evaluateConv(ConvOp op, const Frame &in) {
  Ints low{0, 0}, high{0, 0};
  llvm::append_range(low, op.getLow());
  llvm::append_range(high, op.getHigh());
  Dense y = convolve(pad(in[op.getInput()], 0, low, high), in[op.getFilter()], op.getStrides(),
                     op.getDilations(), op.getGroups());
  return op.getBias() ? y + alongAxis(in[op.getBias()], y, 1) : y;
}

/// Whether each query sees each key.
static Dense findVisible(AttentionOp op, const Frame &in, IntsRef shape) {
  Dense visible = broadcastTo(1, shape);
  if (Dense mask = in[op.getMask()])
    visible = broadcastTo(
        mask.kind() == Kind::Integer ? mask : compare(Comparison::Ne, mask, -HUGE_VAL), shape);
  if (!op.getCausal())
    return visible;
  Dense lastVisible = iota(shape, 2) + (op.getPast() ? in[op.getPast()] : 0);
  return visible * compare(Comparison::Le, iota(shape, 3), lastVisible);
}

/// The weighted sums of the visible values. A visible key has some weight, however small.
static Dense sumVisible(const Dense &weights, const Dense &visible, const Dense &value) {
  auto where = [&](bool (*holds)(double)) { return map(holds, value); };
  auto isSeen = [&](bool (*holds)(double)) {
    return compare(Comparison::Gt, matmul(visible, where(holds)), 0);
  };
  Dense finite = select(where([](double v) { return std::isfinite(v); }), value, 0.0);
  return matmul(weights, finite) +
         select(isSeen([](double v) { return std::isnan(v); }), std::nan(""), 0.0) +
         select(isSeen([](double v) { return v == HUGE_VAL; }), HUGE_VAL, 0.0) +
         select(isSeen([](double v) { return v == -HUGE_VAL; }), -HUGE_VAL, 0.0);
}

static Results evaluateAttention(AttentionOp op, const Frame &in) {
  Dense query = in[op.getQuery()], key = in[op.getKey()], value = in[op.getValue()];
  sameSize(query.size(0), key.size(0));
  for (int64_t axis : {0, 1, 2})
    sameSize(key.size(axis), value.size(axis));
  int64_t heads = query.size(1), groups = key.size(1);
  if (groups == 0 ? heads != 0 : heads % groups != 0)
    throw Refusal("the key's heads must divide the query's: {0} and {1}", groups, heads);
  Dense groupOfHead = iota(heads, 0) / (Dense(heads) / groups);

  double scale = op.getScale().value_or(1 / std::sqrt(static_cast<double>(query.size(3))));
  double cap = op.getSoftcap();
  Dense scores = matmul(query, swapAxes(gather(key, groupOfHead, 1), 2, 3)) * scale;
  Dense capped = map([&](double s) { return cap > 0 ? cap * std::tanh(s / cap) : s; }, scores);
  Dense visible = findVisible(op, in, scores.shape()), bias = in[op.getMask()];
  auto mask = [&](const Dense &x) {
    Dense biased = bias && bias.kind() == Kind::Real ? x + bias : x;
    return select(visible, biased,
                  op->hasAttr(addsMasksAttr) ? biased - HUGE_VAL : Dense(-HUGE_VAL));
  };
  Dense weights = select(visible, softmax(mask(capped), 3), 0.0);
  value = gather(value, groupOfHead, 1);
  bool hidesValues = (bias || op.getCausal()) && !isPlain(op);
  Results results{hidesValues ? sumVisible(weights, visible, value) : matmul(weights, value)};
  if (op.getScores())
    results.push_back(
        std::array{scores, mask(scores), mask(capped), weights, capped}[op.getStage()]);
  return results;
}

static Dense evaluateRotaryEmbedding(RotaryEmbeddingOp op, const Frame &in) {
  // Here the input is (B, H, S, D).
  Dense x = swapAxes(in[op.getInput()], 1, op.getHeadAxis());
  int64_t pairs = in[op.getCos()].size(-1);
  if (2 * pairs > x.size(3))
    throw Refusal("the rotated features must lie within the input's: {0} and {1}", 2 * pairs,
                  x.size(3));
  auto angles = [&](mlir::Value operand) {
    Dense table = op.getPositions() ? gather(in[operand], in[op.getPositions()], 0) : in[operand];
    return insertAxis(broadcastTo(table, {x.size(0), x.size(2), pairs}), 1);
  };
  Dense cos = angles(op.getCos()), sin = angles(op.getSin());
  bool interleaved = op.getInterleaved();
  int64_t step = interleaved ? 2 : 1;
  Dense a = slice(x, 3, 0, pairs, step), b = slice(x, 3, interleaved ? 1 : pairs, pairs, step);
  int64_t side = interleaved ? 4 : 3;
  Dense rotated =
      concat({insertAxis(a * cos - b * sin, side), insertAxis(a * sin + b * cos, side)}, side);
  Dense rest = slice(x, 3, 2 * pairs, x.size(3) - 2 * pairs);
  return swapAxes(concat({rotated.reshape(x.shapeWith(3, 2 * pairs)), rest}, 3), 1,
                  op.getHeadAxis());
}

// Multiplies all operands in the space of all labels, the result's first, and sums over the others.
static Dense evaluateEinsum(EinsumOp op, const Frame &in) {
  Shapes terms = llvm::cantFail(op.parseEquation());
  Ints labels(terms.back());
  int64_t kept = std::ssize(labels);
  for (ShapeRef term : terms)
    for (int64_t label : term)
      if (!llvm::is_contained(labels, label))
        labels.push_back(label);

  Dense product = 1;
  for (auto [term, x] : llvm::zip(terms, in.all(op.getInputs()))) {
    Ints shape(labels.size(), 1), strides(labels.size(), 0);
    for (auto [label, size, stride] : llvm::zip_equal(term, x.shape(), x.strides())) {
      auto axis = llvm::find(labels, label) - labels.begin();
      shape[axis] = sameSize(size, x.size(llvm::find(term, label) - term.begin()));
      strides[axis] += stride;
    }
    product = product * strided(x, shape, strides);
  }
  Ints summed = axesBetween(kept, product.rank());
  return dropAxes(sum(product, summed), summed);
}

void defineLayers(Definitions &ops) {
  ops.add(evaluateDense);
  ops.add(evaluateConv);
  ops.add(evaluateAttention);
  ops.add(evaluateRotaryEmbedding);
  ops.add(evaluateEinsum);
}

} // namespace gk::interpreter

// The expander for attention.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/LayerOps.h"

using namespace gk;

/// A key or value (B, G, S, D) as (B, H, S, D): each of its heads repeats H / G times.
static Tensor repeatHeads(Tensor x, Tensor query) {
  Sizes sizes = x.getSizes();
  sizes[0] = query.getSize(0);
  x = exactly(sizes, x);
  Size heads = query.getSize(1);
  if (heads.isKnownToEqual(sizes[1]))
    return x;
  Sizes repeated{sizes[0], sizes[1], heads / sizes[1], sizes[2], sizes[3]};
  sizes[1] = heads;
  return reshape(broadcastTo(insertAxis(x, 2), repeated), sizes);
}

static Tensor getScale(AttentionOp op, Emitter &emit) {
  if (std::optional<double> scale = op.getScale())
    return emit.scalar(*scale, getComputeType(op, emit));
  return rsqrt(emit.fromSize(emit.tensor(op.getQuery()).getSize(-1), getComputeType(op, emit)));
}

/// Where s <= l + past.
static Tensor isNotAhead(AttentionOp op, Emitter &emit, Tensor scores) {
  Size past = op.getPast() ? Size(emit, op.getPast()) : 0, keys = scores.getSize(-1);
  // Clamping changes no comparison, and keeps the sum within the counter.
  Size queries = scores.getSize(-2);
  mlir::Type counter = getCounterType(emit, queries + keys);
  Tensor newest = emit.fromSize(min(max(past, 0 - queries), keys), counter);
  newest = newest + indexAlong(scores, -2, counter);
  return indexAlong(scores, -1, counter) <= newest;
}

namespace {
/// Both are null if the op has no such mask, and otherwise broadcast to the scores.
struct Masks {
  Tensor bias, isVisible;
  bool areAdded = false;

  /// Unlike adding -inf, choosing it also hides a score that is NaN or infinite.
  Tensor apply(Tensor scores) const {
    Tensor biased = bias ? scores + like(scores, bias) : scores;
    if (!isVisible)
      return biased;
    return select(like(scores, isVisible), biased,
                  areAdded ? Operand(biased - infinity) : -infinity);
  }
};
} // namespace

static Masks getMasks(AttentionOp op, Emitter &emit, Tensor scores) {
  Masks masks{.areAdded = op->hasAttr(addsMasksAttr)};
  if (Tensor mask = promote(op, op.getMask(), emit))
    (mask.getElementType().isFloat() ? masks.bias : masks.isVisible) = mask;
  if (masks.bias)
    masks.isVisible = notEqual(masks.bias, -infinity);
  if (op.getCausal()) {
    Tensor isPast = isNotAhead(op, emit, scores);
    masks.isVisible = masks.isVisible ? masks.isVisible & isPast : isPast;
  }
  return masks;
}

/// weights . v, where the weight of a hidden key is 0. That alone would not hide a value that is
/// NaN or infinite, so the product takes only finite ones. The others then join each row that sees
/// one of them at or after their own key.
static Tensor weighVisible(Tensor weights, Tensor isVisible, Tensor v) {
  auto perHead = [&](Tensor x) { return repeatHeads(x, weights); };
  auto isShared = [&](int64_t axis) {
    return isVisible.getRank() < -axis || isVisible.getSize(axis).getStatic() == 1;
  };
  // A step of decoding is bound by reading the values, so it reads them once.
  if (weights.getShape()[2] == 1) {
    Tensor terms = swapAxes(weights, 2, 3) * perHead(v);
    return reduceSum(select(swapAxes(like(weights, isVisible), 2, 3), terms, 0), Axes::only(2));
  }
  // Padding hides the same keys from all queries.
  if (isShared(-2) && isShared(-3)) {
    Tensor row = broadcastTo(isVisible, {v.getSize(0), 1, 1, v.getSize(2)});
    return matmul(weights, perHead(select(swapAxes(row, 2, 3), v, 0)));
  }
  Tensor magnitude = abs(v), key = indexAlong(v, 2, v.getElementType());
  Tensor y = matmul(weights, perHead(select(magnitude < infinity, v, 0)));
  Tensor spoilt = select(reduceMax(magnitude, Axes::only(3)) < infinity, -1, key);
  Tensor seen = select(like(weights, isVisible), swapAxes(perHead(spoilt), 2, 3), -1);
  Tensor lastSeen = reduceMax(seen, Axes::only(3));
  // A NaN counts as both infinities, whose sum it is.
  for (double limit : {infinity, -infinity}) {
    Tensor fallsShort = limit > 0 ? v < limit : v > limit;
    Tensor first = perHead(reduceMin(select(fallsShort, infinity, key), Axes::only(2)));
    y = select(first <= lastSeen, y + limit, y);
  }
  return y;
}

/// In f16 the query is scaled, as the product might overflow.
static Tensor getScores(AttentionOp op, Emitter &emit, Tensor q, Tensor k) {
  Tensor scale = getScale(op, emit), keys = swapAxes(repeatHeads(k, q), -2, -1);
  return isHalf(scale) ? matmul(q * scale, keys) : multiply(op, emit, q, keys) * scale;
}

static Expansion expandAttention(AttentionOp op, Emitter &emit) {
  Tensor q = getFactor(op, op.getQuery(), emit), k = getFactor(op, op.getKey(), emit);
  Tensor v = promote(op, op.getValue(), emit);
  v = exactly({q.getSize(0), k.getSize(1), k.getSize(2), v.getSize(3)}, v);
  Tensor scaled = getScores(op, emit, q, k);
  double cap = op.getSoftcap();
  Tensor capped = cap > 0 ? cap * tanh(scaled * (1 / cap)) : scaled;
  Masks masks = getMasks(op, emit, scaled);
  Tensor masked = masks.apply(capped);
  Tensor weights = emit.create<SoftmaxOp>(masked.getType(), masked.getValue(), ShapeRef{-1});
  // The softmax of a row with no visible key is NaN.
  if (masks.isVisible)
    weights = select(like(weights, masks.isVisible), weights, 0);
  Tensor y = masks.isVisible && !isPlain(op) ? weighVisible(weights, masks.isVisible, v)
                                             : matmul(weights, repeatHeads(v, q));
  if (!op.getScores())
    return emit.narrow(y);
  if (op.getStage() == 1)
    return emit.narrow({y, masks.apply(scaled)});
  return emit.narrow({y, std::array{scaled, Tensor(), masked, weights, capped}[op.getStage()]});
}

// For a target that cannot choose between values. A hidden key gets a very low score, and its
// weight is multiplied by 0, so it stays hidden only if it and its value are finite.
static Expansion expandAttentionByArithmetic(AttentionOp op, Emitter &emit) {
  if (op.getScores() || (!op.getMask() && !op.getCausal()))
    return emit.decline("it gives its scores, or has no mask");
  Tensor q = getFactor(op, op.getQuery(), emit), v = promote(op, op.getValue(), emit);
  Tensor scores = getScores(op, emit, q, getFactor(op, op.getKey(), emit));
  if (double cap = op.getSoftcap(); cap > 0)
    scores = cap * tanh(scores * (1 / cap));
  mlir::Type element = scores.getElementType();
  double lowest = -getLargest(scores);
  Tensor mask = promote(op, op.getMask(), emit), bias = emit.scalar(0, element);
  Tensor isVisible = mask ? cast(mask, element) : emit.scalar(1, element);
  if (mask && mask.getElementType().isFloat()) {
    bias = max(mask, lowest);
    isVisible = max(mask - bias, -1) + 1;
  }
  if (op.getCausal())
    isVisible = isVisible * cast(isNotAhead(op, emit, scores), element);
  bias = bias * isVisible;
  bias = bias + (1 - isVisible) * lowest;
  // The scores of hidden keys are dropped, or their sum with the bias might overflow.
  scores = scores * like(scores, isVisible);
  scores = scores + like(scores, bias);
  Tensor weights = emit.create<SoftmaxOp>(scores.getType(), scores.getValue(), ShapeRef{-1});
  weights = weights * like(weights, isVisible);
  return emit.lastResort(emit.narrow(matmul(weights, repeatHeads(v, q))),
                         "does not hide a key or value that is NaN or infinite");
}

void gk::addAttentionExpanders(ExpanderRegistry &registry) {
  registry.add("matmul", expandAttention);
  registry.add("arithmetic", expandAttentionByArithmetic, Precedence::Alternative);
}

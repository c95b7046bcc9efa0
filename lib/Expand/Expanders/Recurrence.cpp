// Expanders for ops that go step by step. Each gives a loop, whatever its length.

#include "Expanders.h"
#include "Formulas.h"

#include "Dialect/RecurrentActivations.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/Loops.h"
#include "gk/Dialect/RecurrenceOps.h"

#include "llvm/ADT/StringSwitch.h"

using namespace gk;
using llvm::ArrayRef;

template <typename Op, typename... Args>
static Tensor activate(Tensor x, Args... args) {
  return x.getBuilder().create<Op>(x.getType(), x.getValue(), args...);
}

static Tensor applyActivation(const RecurrentActivation &f, Tensor x) {
  Builder &emit = x.getBuilder();
  double alpha = f.alpha.value_or(0), beta = f.beta.value_or(0);
  auto slope = [&] { return emit.scalar(alpha, x.getElementType()).getValue(); };
  using Formula = llvm::function_ref<Tensor()>;
  return llvm::StringSwitch<Formula>(f.name)
      .Case("affine", [&] { return alpha * x + beta; })
      .Case("elu", [&] { return activate<EluOp>(x, slope()); })
      .Case("hard_sigmoid", [&] { return activate<HardSigmoidOp>(x, alpha, beta); })
      .Case("leaky_relu", [&] { return activate<LeakyReluOp>(x, slope()); })
      .Case("relu", [&] { return activate<ReluOp>(x); })
      .Case("scaled_tanh", [&] { return alpha * tanh(beta * x); })
      .Case("sigmoid", [&] { return activate<SigmoidOp>(x); })
      .Case("softplus", [&] { return activate<SoftplusOp>(x); })
      .Case("softsign", [&] { return activate<SoftsignOp>(x); })
      .Case("thresholded_relu", [&] { return activate<ThresholdedReluOp>(x, alpha); })
      .Default([&] { return tanh(x); })();
}

namespace {

/// One direction of a recurrent layer, in the terms of its formulas.
template <typename Op>
struct Direction {
  mutable Op op;
  Emitter &emit;
  int64_t index;
  Size hidden;

  /// This direction's row of an operand, which is (D, gates * H, rest...).
  Tensor getShare(Tensor all, int64_t gates) const {
    return getRow(exactly({op.getDirectionCount(), hidden * gates}, all), index);
  }
  /// Some gates of `x`, whose last axis has them all.
  Tensor getGates(Tensor x, int64_t first, int64_t count = 1) const {
    return sliceAxis(x, -1, hidden * first, hidden * count);
  }

  /// x W^T + Wb.
  Tensor feed(Tensor x) const { return project(x, op.getWeights(), 0, Op::gateCount, 0); }
  /// h R^T + Rb, for some gates.
  Tensor recall(Tensor h, int64_t first = 0, int64_t count = Op::gateCount) const {
    return project(h, op.getRecurrence(), first, count, Op::gateCount);
  }

  Tensor activate(int64_t function, Tensor x) const {
    return applyActivation(getActivation(op, index, function), x);
  }
  /// The activation of a gate's sum.
  Tensor open(int64_t function, Tensor sum) const {
    std::optional<double> clip = op.getClip();
    return activate(function, clip ? clamp(sum, -*clip, *clip) : sum);
  }

private:
  // Within a loop, the views of the weights stand beside the product, which reads through them.
  Tensor project(Tensor x, mlir::Value weights, int64_t first, int64_t count,
                 int64_t firstBias) const {
    Tensor matrix = swapAxes(getShare(getFactor(op, weights, emit), Op::gateCount), 0, 1);
    Tensor y = multiply(op, emit, x, getGates(matrix, first, count));
    if (Tensor bias = promote(op, op.getBias(), emit))
      y = y + getGates(getShare(bias, 2 * Op::gateCount), firstBias + first, count);
    return y;
  }
};

} // namespace

// A step gives the next states, h first, from the states and this step's x W^T + Wb.

static Tensors takeStep(const Direction<RnnOp> &layer, Tensor x, ArrayRef<Tensor> states) {
  return {layer.open(0, x + layer.recall(states[0]))};
}

static Tensors takeStep(const Direction<GruOp> &layer, Tensor x, ArrayRef<Tensor> states) {
  Tensor h = states[0];
  bool isResetLate = layer.op.getLinearBeforeReset();
  Tensor recalled = layer.recall(h, 0, isResetLate ? 3 : 2);
  auto sum = [&](int64_t gate) {
    Tensor fed = layer.getGates(x, gate);
    return fed + layer.getGates(recalled, gate);
  };
  Tensor update = layer.open(0, sum(0));
  Tensor reset = layer.open(0, sum(1));
  Tensor memory = isResetLate ? reset * layer.getGates(recalled, 2) : layer.recall(reset * h, 2, 1);
  Tensor candidate = layer.open(1, layer.getGates(x, 2) + memory);
  return {blend(update, h, 1 - update, candidate)};
}

static Tensors takeStep(const Direction<LstmOp> &layer, Tensor x, ArrayRef<Tensor> states) {
  LstmOp op = layer.op;
  Tensor sums = x + layer.recall(states[0]), c = states[1];
  auto gate = [&](int64_t index) {
    Tensor sum = layer.getGates(sums, index);
    if (Tensor peepholes = promote(op, op.getPeepholes(), layer.emit))
      sum = sum + layer.getGates(layer.getShare(peepholes, 3), index) * c;
    return layer.open(0, sum);
  };
  Tensor input = gate(0);
  Tensor forget = op.getInputForget() ? 1 - input : gate(2);
  c = blend(forget, c, input, layer.open(1, layer.getGates(sums, 3)));
  Tensor output = gate(1);
  return {output * layer.activate(2, c), c};
}

/// The h of each step, (T, B, H), and then the last states. The input is (T, B, I).
template <typename Op>
static Tensors runDirection(const Direction<Op> &layer, Tensor input, Tensor lengths,
                            ArrayRef<Tensor> initial) {
  Emitter &emit = layer.emit;
  Size steps = input.getSize(0), batch = input.getSize(1);
  bool isReverse = layer.index == 1 || layer.op.getDirection() == "reverse";
  // The input does not depend on the states, so one large product serves all steps.
  Tensor fed = splitAxis(layer.feed(joinAxes(input, 0, 2)), 0, {steps, batch});
  Tensors last = repeat(emit, steps, initial, [&](Size trip, ArrayRef<Tensor> states) {
    Size step = isReverse ? steps - 1 - trip : trip;
    Tensors next = takeStep(layer, getRow(fed, step), states);
    Tensor output = next[0];
    if (lengths) {
      Tensor isLive = emit.fromSize(step, lengths.getElementType()) < lengths;
      output = select(isLive, output, 0);
      for (auto [state, old] : llvm::zip_equal(next, states))
        state = select(isLive, state, old);
    }
    next.push_back(reshape(output, {1, batch, layer.hidden}));
    return next;
  });
  Tensor outputs = last.pop_back_val();
  Tensors results{isReverse ? sliceAxis(outputs, 0, steps - 1, steps, -1) : outputs};
  for (Tensor state : last)
    results.push_back(lengths ? select(lengths > 0, state, 0) : state);
  return results;
}

template <typename Op>
static Expansion expandLayer(Op op, Emitter &emit, ArrayRef<mlir::Value> initialStates) {
  auto turn = [&](Tensor x) { return op.getBatchFirst() ? swapAxes(x, 0, 1) : x; };
  Tensor input = turn(getFactor(op, op.getInput(), emit)), lengths = emit.tensor(op.getLengths());
  Size batch = input.getSize(1), hidden = emit.tensor(op.getRecurrence()).getSize(2);
  if (lengths)
    lengths = reshape(toIndex(lengths), {batch, 1});
  int64_t directions = op.getDirectionCount();
  llvm::SmallVector<Tensors> parts(op->getNumResults());
  for (int64_t index = 0; index < directions; ++index) {
    auto initial = llvm::map_to_vector(initialStates, [&](mlir::Value given) {
      if (!given)
        return emit.fill(0, getComputeType(op, emit), {batch, hidden});
      Tensor all = exactly({directions, batch, hidden}, turn(promote(op, given, emit)));
      return reshape(getRow(all, index), {batch, hidden});
    });
    Tensors own = runDirection(Direction<Op>{op, emit, index, hidden}, input, lengths, initial);
    for (auto [list, result] : llvm::zip_equal(parts, own))
      list.push_back(insertAxis(result, -3));
  }
  Tensor output = concat(parts[0], 1);
  Tensors results{op.getBatchFirst() ? transpose(output, {2, 0, 1, 3}) : output};
  for (const Tensors &states : llvm::drop_begin(parts))
    results.push_back(turn(concat(states, 0)));
  return emit.narrow(results);
}

static Expansion expandRnn(RnnOp op, Emitter &emit) {
  return expandLayer(op, emit, {op.getInitialHidden()});
}

static Expansion expandGru(GruOp op, Emitter &emit) {
  return expandLayer(op, emit, {op.getInitialHidden()});
}

static Expansion expandLstm(LstmOp op, Emitter &emit) {
  return expandLayer(op, emit, {op.getInitialHidden(), op.getInitialCell()});
}

/// (B, some heads, K) as (B, `heads`, the rows that each of those gets, K).
static Tensor shareAmongHeads(Tensor x, int64_t heads) {
  Size batch = x.getSize(0), width = x.getSize(2);
  int64_t own = x.getShape()[1];
  if (own < heads)
    x = broadcastTo(insertAxis(x, 2), {batch, own, heads / own, width});
  return reshape(x, {batch, heads, std::max(own, heads) / heads, width});
}

static Expansion expandLinearAttention(LinearAttentionOp op, Emitter &emit) {
  auto [queries, keys, values, initial] = promoteOperands<4>(op, emit);
  Size batch = queries.getSize(0), steps = queries.getSize(1), depth = queries.getSize(3);
  int64_t heads = values.getShape()[2];
  keys = exactly({batch, steps, keys.getSize(2), depth}, keys);
  values = exactly({batch, steps}, values);
  initial = exactly({batch, heads, depth, values.getSize(3)}, initial);
  Tensor decays = promote(op, op.getDecay(), emit), rates = promote(op, op.getRate(), emit);
  decays = decays ? broadcastTo(exp(decays), {batch, steps, heads, depth}) : decays;
  rates = rates ? broadcastTo(rates, {batch, steps, heads}) : rates;
  Sizes piece{1, batch, std::max(queries.getShape()[2], heads), values.getSize(3)};

  Tensors last = repeat(emit, steps, initial, [&](Size step, ArrayRef<Tensor> carried) {
    auto now = [&](Tensor x) { return getRow(x, step, 1); };
    Tensor state = carried[0];
    Tensor key = shareAmongHeads(now(keys), heads), value = insertAxis(now(values), 2);
    if (decays)
      state = insertAxis(now(decays), 3) * state;
    if (rates) {
      Tensor surprise = value - matmul(key, state);
      value = reshape(now(rates), {batch, heads, 1, 1}) * surprise;
    }
    state = state + swapAxes(key, 2, 3) * value;
    Tensor output = matmul(shareAmongHeads(now(queries), heads), state) * op.getScale();
    Tensors next{state, reshape(output, piece)};
    if (op.getStates())
      next.push_back(insertAxis(state, 0));
    return next;
  });
  Tensors results{swapAxes(last[1], 0, 1), last[0]};
  if (op.getStates())
    results.push_back(swapAxes(last[2], 0, 1));
  return emit.narrow(results);
}

// Gaussian elimination with row exchanges. Each step updates the whole matrix, and later steps
// ignore the rows and columns that are done. In f64, little is lost to cancellation, and the
// product of the pivots does not overflow early. For f16, f32 is as good.
template <Form form>
static Expansion expandDet(DetOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  if (form == Form::Careful && !getElementTypeOrSelf(op.getInput()).isF16())
    x = cast(x, emit.getOpBuilder().getF64Type());
  Size count = countAlong(x, Axes::before(-2)), n = emit.sameSize(x.getSize(-2), x.getSize(-1));
  Tensors initial{emit.fill(1, x.getElementType(), {count, 1, 1}), reshape(x, {count, n, n})};
  Tensors last = repeat(emit, n, initial, [&](Size k, ArrayRef<Tensor> carried) -> Tensors {
    Tensor product = carried[0], matrix = carried[1];
    auto at = [&](Tensor a, int64_t axis) { return insertAxis(getRow(a, k, axis), axis); };
    mlir::Type counter = getCounterType(emit, n);
    Tensor row = indexAlong(matrix, 1, counter), top = emit.fromSize(k, counter);
    Tensor isLeft = row >= top;
    Tensor candidates = select(isLeft, abs(at(matrix, 2)), -1);
    Tensor best = findExtremum(candidates, Combiner::Max, 1, /*last=*/false).index;
    Tensor isBest = equal(row, best);
    Tensor pivotRow = reduceSum(select(isBest, matrix, 0), Axes::only(1));
    Tensor pivot = at(pivotRow, 2);
    matrix = select(isBest, at(matrix, 1), matrix);
    Tensor ratios = at(matrix, 2) / pivot;
    ratios = select(equal(pivot, 0), 0, ratios);
    Tensor negated = -pivot;
    return {product * select(equal(best, top), pivot, negated), matrix - ratios * pivotRow};
  });
  Sizes sizes = x.getSizes();
  return emit.narrow(reshape(last[0], ArrayRef(sizes).drop_back(2)));
}

void gk::addRecurrenceExpanders(ExpanderRegistry &registry) {
  registry.add("loop", expandRnn);
  registry.add("loop", expandGru);
  registry.add("loop", expandLstm);
  registry.add("loop", expandLinearAttention);
  registry.add("elimination", expandDet<Form::Careful>);
  registry.add("plain", expandDet<Form::Plain>);
}

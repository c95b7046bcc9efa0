// Recurrent layers, linear attention and determinants, one sequence or matrix at a time.

#include "Dialect/RecurrentActivations.h"
#include "Formulas.h"
#include "gk/Dialect/RecurrenceOps.h"

#include "llvm/ADT/StringSwitch.h"

namespace gk::interpreter {

/// `x[index]`.
static Dense rowOf(const Dense &x, int64_t index) { return dropAxes(slice(x, 0, index, 1), 0); }

/// `x`, which must have this shape. An absent one is 0.
static Dense shapedOrZero(const Dense &x, IntsRef shape) {
  if (!x)
    return {Kind::Real, shape};
  for (auto [size, wanted] : llvm::zip_equal(x.shape(), shape))
    sameSize(size, wanted);
  return x;
}

static Dense applyActivation(const RecurrentActivation &f, const Dense &input) {
  double alpha = f.alpha.value_or(0), beta = f.beta.value_or(0);
  auto function = [&](double x) {
    return llvm::StringSwitch<double>(f.name)
        .Case("affine", alpha * x + beta)
        .Case("elu", x > 0 ? x : alpha * std::expm1(x))
        .Case("hard_sigmoid", std::clamp(alpha * x + beta, 0.0, 1.0))
        .Case("leaky_relu", x < 0 ? alpha * x : x)
        .Case("relu", x < 0 ? 0 : x)
        .Case("scaled_tanh", alpha * std::tanh(beta * x))
        .Case("sigmoid", sigmoid(x))
        .Case("softplus", softplus(x))
        .Case("softsign", std::isinf(x) ? std::copysign(1, x) : x / (1 + std::abs(x)))
        .Case("thresholded_relu", x > alpha ? x : 0)
        .Default(std::tanh(x));
  };
  return map(function, input);
}

template <typename Op>
static Results evaluateLayer(Op op, const Frame &in) {
  constexpr bool isLstm = std::is_same_v<Op, LstmOp>;
  constexpr int64_t gates = Op::gateCount;
  auto turn = [&](const Dense &x) { return x && op.getBatchFirst() ? swapAxes(x, 0, 1) : x; };
  Dense input = turn(in[op.getInput()]), firstCell, peepholes;
  if constexpr (isLstm)
    firstCell = in[op.getInitialCell()], peepholes = in[op.getPeepholes()];
  int64_t steps = input.size(0), batch = input.size(1), directions = op.getDirectionCount();
  int64_t hidden = in[op.getRecurrence()].size(2);
  auto split = [&](const Dense &x, int64_t parts, IntsRef rest) {
    Ints given{directions, parts * hidden}, shape{directions * parts, hidden};
    given.append(rest.begin(), rest.end());
    shape.append(rest.begin(), rest.end());
    return shapedOrZero(x, given).reshape(shape);
  };
  Dense weights = split(in[op.getWeights()], gates, input.size(2));
  Dense recurrence = split(in[op.getRecurrence()], gates, hidden);
  Dense bias = split(in[op.getBias()], 2 * gates, {});
  peepholes = peepholes ? split(peepholes, 3, {}) : peepholes;
  Ints states{directions, batch, hidden}, rows{directions * batch, hidden};
  Dense firstHidden = shapedOrZero(turn(in[op.getInitialHidden()]), states).reshape(rows);
  firstCell = shapedOrZero(turn(firstCell), states).reshape(rows);
  Ints lengths = op.getLengths() ? toInts(in[op.getLengths()]) : Ints(batch, steps);
  sameSize(batch, std::ssize(lengths));

  Dense output(Kind::Real, {steps * directions * batch, hidden});
  Dense lastHidden(Kind::Real, rows), lastCell(Kind::Real, rows);
  for (int64_t sequence = 0; sequence < directions * batch; ++sequence) {
    int64_t d = sequence / batch, b = sequence % batch, length = std::min(lengths[b], steps);
    if (op.getLengths() && lengths[b] <= 0)
      continue;
    Dense h = rowOf(firstHidden, sequence), c = rowOf(firstCell, sequence), x;
    auto fed = [&](int64_t gate) {
      return flatten(sum(rowOf(weights, d * gates + gate) * x, 1)) +
             rowOf(bias, 2 * d * gates + gate);
    };
    auto recalled = [&](int64_t gate, const Dense &state) {
      return flatten(sum(rowOf(recurrence, d * gates + gate) * state, 1)) +
             rowOf(bias, (2 * d + 1) * gates + gate);
    };
    auto open = [&](int64_t function, const Dense &total) {
      double clip = op.getClip().value_or(HUGE_VAL);
      return applyActivation(getActivation(op, d, function), min(max(total, -clip), clip));
    };
    auto gate = [&](int64_t index) {
      Dense total = fed(index) + recalled(index, h);
      return open(0, peepholes ? total + rowOf(peepholes, 3 * d + index) * c : total);
    };
    for (int64_t taken = 0; taken < length; ++taken) {
      int64_t t = d == 1 || op.getDirection() == "reverse" ? length - 1 - taken : taken;
      x = rowOf(rowOf(input, t), b);
      if constexpr (isLstm) {
        Dense i = gate(0);
        c = (op.getInputForget() ? 1 - i : gate(2)) * c + i * open(1, fed(3) + recalled(3, h));
        h = gate(1) * applyActivation(getActivation(op, d, 2), c);
      } else if constexpr (std::is_same_v<Op, GruOp>) {
        Dense z = gate(0), r = gate(1);
        Dense memory = op.getLinearBeforeReset() ? r * recalled(2, h) : recalled(2, r * h);
        h = (1 - z) * open(1, fed(2) + memory) + z * h;
      } else {
        h = gate(0);
      }
      setRow(output, t * directions * batch + sequence, h);
    }
    setRow(lastHidden, sequence, h);
    setRow(lastCell, sequence, c);
  }
  output = output.reshape({steps, directions, batch, hidden});
  Results results{op.getBatchFirst() ? transpose(output, {2, 0, 1, 3}) : output,
                  turn(lastHidden.reshape(states)), turn(lastCell.reshape(states))};
  results.truncate(op->getNumResults());
  return results;
}

/// `x`, with each index along axis 1 repeated so that there are `heads`.
static Dense repeatHeads(const Dense &x, int64_t heads) {
  return gather(x, iota(heads, 0) / (heads / x.size(1)), 1);
}

static Results evaluateLinearAttention(LinearAttentionOp op, const Frame &in) {
  Dense queries = in[op.getQuery()], keys = in[op.getKey()], values = in[op.getValue()];
  int64_t batch = queries.size(0), steps = queries.size(1), depth = queries.size(3);
  int64_t heads = values.size(2), width = values.size(3), most = std::max(heads, queries.size(2));
  shapedOrZero(keys, {batch, steps, keys.size(2), depth});
  shapedOrZero(values, {batch, steps, heads, width});
  Dense state = shapedOrZero(in[op.getInitialState()], {batch, heads, depth, width});
  Dense decays = in[op.getDecay()], rates = in[op.getRate()];
  decays = decays ? broadcastTo(decays, {batch, steps, heads, depth}) : decays;
  rates = rates ? broadcastTo(rates, {batch, steps, heads}) : rates;

  Dense output(Kind::Real, {steps, batch, most, width});
  Dense states(Kind::Real, {op.getStates() ? steps : 0, batch, heads, depth, width});
  for (int64_t t = 0; t < steps; ++t) {
    auto now = [&](const Dense &x) { return dropAxes(slice(x, 1, t, 1), 1); };
    Dense key = insertAxis(repeatHeads(now(keys), heads), 3), value = insertAxis(now(values), 2);
    if (decays)
      state = exp(insertAxis(now(decays), 3)) * state;
    if (rates)
      value = now(rates).reshape({batch, heads, 1, 1}) * (value - sum(key * state, 2));
    state = state + key * value;
    Dense query = insertAxis(repeatHeads(now(queries), most), 3);
    setRow(output, t, dropAxes(sum(query * repeatHeads(state, most), 2), 2) * op.getScale());
    if (op.getStates())
      setRow(states, t, state);
  }
  Results results{swapAxes(output, 0, 1), state, swapAxes(states, 0, 1)};
  results.truncate(op->getNumResults());
  return results;
}

static double findDeterminant(std::vector<long double> a, int64_t n) {
  long double product = 1;
  for (int64_t k = 0; k < n; ++k) {
    int64_t best = k;
    for (int64_t row = k + 1; row < n && !std::isnan(a[best * n + k]); ++row)
      if (std::isnan(a[row * n + k]) || std::abs(a[row * n + k]) > std::abs(a[best * n + k]))
        best = row;
    for (int64_t column = k; column < n; ++column)
      std::swap(a[k * n + column], a[best * n + column]);
    long double pivot = a[k * n + k];
    product *= best == k ? pivot : -pivot;
    for (int64_t row = k + 1; row < n; ++row)
      for (int64_t column = k + 1; column < n; ++column)
        a[row * n + column] -= (pivot == 0 ? 0 : a[row * n + k] / pivot) * a[k * n + column];
  }
  return static_cast<double>(product);
}

static Dense evaluateDet(DetOp op, const Frame &in) {
  Dense x = in[op.getInput()], y(Kind::Real, x.shape().drop_back(2));
  int64_t n = sameSize(x.size(-2), x.size(-1));
  const double *matrix = x.data<double>();
  for (int64_t i = 0; i < y.count(); ++i, matrix += n * n)
    y.data<double>()[i] = findDeterminant({matrix, matrix + n * n}, n);
  return y;
}

void defineRecurrences(Definitions &ops) {
  ops.add(evaluateLayer<RnnOp>);
  ops.add(evaluateLayer<GruOp>);
  ops.add(evaluateLayer<LstmOp>);
  ops.add(evaluateLinearAttention);
  ops.add(evaluateDet);
}

} // namespace gk::interpreter

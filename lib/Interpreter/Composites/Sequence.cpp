// Ops along a sequence, a step at a time.

#include "Formulas.h"
#include "gk/Dialect/SequenceOps.h"

namespace gk::interpreter {

static Dense evaluateLogCumSumExp(LogCumSumExpOp op, const Frame &in) {
  Dense x = in[op.getInput()], y(Kind::Real, x.shape());
  int64_t axis = x.axis(op.getAxis()), stride = x.strides()[axis];
  const double *term = x.data<double>();
  double *total = y.data<double>();
  forEachIndex(x.shape(), [&](IntsRef index) {
    double a = *term++, b = index[axis] == 0 ? -HUGE_VAL : total[-stride];
    *total++ =
        a == b ? a + std::numbers::ln2 : std::fmax(a, b) + std::log1p(std::exp(-std::abs(a - b)));
  });
  return y;
}

static Dense evaluateReverseSequence(ReverseSequenceOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Ints lengths = toInts(in[op.getLengths()]);
  int64_t time = op.getTimeFirst() ? 0 : 1;
  sameSize(x.size(1 - time), std::ssize(lengths));
  return pick(x, x.shape(), [&](IntsRef index) {
    Ints source(index);
    int64_t length = std::min(lengths[index[1 - time]], x.size(time));
    if (index[time] < length)
      source[time] = length - 1 - index[time];
    return offsetIn(x.shape(), source);
  });
}

static Dense evaluateUpdateCache(UpdateCacheOp op, const Frame &in) {
  Dense cache = in[op.getCache()], updates = in[op.getUpdates()];
  Ints starts = toInts(in[op.getStarts()]), offsets;
  int64_t axis = cache.axis(op.getAxis()), room = cache.size(axis);
  sameSize(cache.size(0), std::ssize(starts));
  for (int64_t other : allAxesBut(cache, axis))
    sameSize(cache.size(other), updates.size(other));
  forEachIndex(updates.shape(), [&](IntsRef index) {
    Integer place = Integer(starts[index[0]]) + index[axis];
    if (op.getCircular() && room > 0)
      place = (place % room + room) % room;
    Ints target(index);
    target[axis] = static_cast<int64_t>(std::min<Integer>(place, room));
    offsets.push_back(offsetIn(cache.shape(), target));
  });
  return scatter(std::nullopt, flatten(cache), offsets, flatten(updates)).reshape(cache.shape());
}

static Dense evaluateGroupedMatMul(GroupedMatMulOp op, const Frame &in) {
  Dense x = in[op.getInput()], weights = in[op.getWeights()], groups = in[op.getGroups()];
  sameSize(x.size(0), groups.size(0));
  // (G, M, N).
  Dense all = matmul(x, op.getTransposed() ? swapAxes(weights, 1, 2) : weights);
  if (Dense bias = in[op.getBias()])
    all = all + bias.reshape(
                    {sameSize(all.size(0), bias.size(0)), 1, sameSize(all.size(2), bias.size(1))});
  Ints chosen = toInts(groups);
  return pick(all, {x.size(0), groups.size(1), all.size(2)}, [&](IntsRef at) {
    return offsetIn(all.shape(), {chosen[at[0] * groups.size(1) + at[1]], at[0], at[2]});
  });
}

void defineSequences(Definitions &ops) {
  ops.add(evaluateRunningTotal<CumProdOp, Combiner::Product, 1>);
  ops.add(evaluateLogCumSumExp);
  ops.add(evaluateReverseSequence);
  ops.add(evaluateUpdateCache);
  ops.add(evaluateGroupedMatMul);
}

} // namespace gk::interpreter

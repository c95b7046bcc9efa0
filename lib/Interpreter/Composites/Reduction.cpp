// The composites that combine many elements into few.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/ReductionOps.h"

using namespace mlir;

namespace gk::interpreter {

/// Adds a reduction whose `formula` keeps the axes.
template <typename Op>
static void addReduction(Definitions &ops, Dense (*formula)(Op, const Dense &x, IntsRef axes)) {
  ops.add([formula](Op op, const Frame &in) {
    Dense total = formula(op, in[op.getInput()], op.getAxes());
    return op.getKeepDims() ? total : dropAxes(total, op.getAxes());
  });
}

static Dense meanOver(MeanOp op, const Dense &x, IntsRef axes) {
  if (x.kind() != Kind::Integer)
    return mean(x, axes);
  bool isUnsigned = getElementTypeOrSelf(op.getInput()).isUnsignedInteger();
  Type wide = IntegerType::get(op.getContext(), 64,
                               isUnsigned ? IntegerType::Unsigned : IntegerType::Signless);
  return convert(sum(x, axes), wide) / countAlong(x, axes);
}

static Dense logSumExpOver(LogSumExpOp, const Dense &x, IntsRef axes) {
  auto ifFinite = [](double largest) { return std::isfinite(largest) ? largest : 0.0; };
  Dense shift = map(ifFinite, reduce(Combiner::Max, x, axes));
  return shift + logOfSum(x - shift, axes);
}

static Results evaluateArgReduce(ArgReduceOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t axis = op.getAxis();
  Dense value = reduce(op.getCombiner(), x, axis, getElementTypeOrSelf(op.getInput()));
  Dense holdsIt = max(compare(Comparison::Eq, x, value), compare(Comparison::Ne, x, x));
  Dense places = select(holdsIt, iota(x.shape(), axis), op.getLast() ? 0 : x.size(axis));
  Dense index = x.size(axis) == 0
                    ? Dense(Kind::Integer, value.shape())
                    : reduce(op.getLast() ? Combiner::Max : Combiner::Min, places, axis);
  if (op.getKeepDims())
    return {index, value};
  return {dropAxes(index, axis), dropAxes(value, axis)};
}

static Dense evaluateSegmentSum(SegmentSumOp op, const Frame &in) {
  Dense x = in[op.getInput()], ids = in[op.getIds()];
  for (int64_t axis = 0; axis < ids.rank(); ++axis)
    sameSize(x.size(axis), ids.size(axis));
  Ints shape{op.getSegments()};
  llvm::append_range(shape, x.shape().drop_front(ids.rank()));
  int64_t run = countOf(IntsRef(shape).drop_front());
  Dense rows = x.reshape({ids.count(), run}), zeros(x.kind(), {op.getSegments(), run});
  return scatter(Combiner::Sum, zeros, toInts(ids), rows).reshape(shape);
}

void defineReductions(Definitions &ops) {
  addReduction(ops, meanOver);
  addReduction(ops, logSumExpOver);
  addReduction(ops, +[](SquareSumOp, const Dense &x, IntsRef axes) { return sum(x * x, axes); });
  ops.add(evaluateArgReduce);
  ops.add(evaluateSegmentSum);
  ops.add([](EqualCountOp op, const Frame &in) {
    Results both = in.sameShaped(op.getOperands());
    return sum(flatten(compare(Comparison::Eq, both[0], both[1])), 0);
  });
  ops.add([](FloatStatusOp op, const Frame &in) {
    return min(sum(flatten(map([](double x) { return !std::isfinite(x); }, in[op.getInput()])), 0),
               1);
  });
  ops.add([](LpNormOp op, const Frame &in) {
    Dense norm = lpNorm(in[op.getInput()], op.getAxes(), op.getP());
    return op.getKeepDims() ? norm : dropAxes(norm, op.getAxes());
  });
  ops.add(evaluateRunningTotal<CumSumOp, Combiner::Sum, 0>);
}

} // namespace gk::interpreter

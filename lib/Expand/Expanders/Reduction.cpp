// Expanders for the composite reductions.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ReductionOps.h"

using namespace gk;

/// A reduction's result, in the op's type and with the axes that the op keeps.
template <typename Op>
static Expansion finish(Op op, Emitter &emit, Tensor reduced) {
  return emit.narrow(op.getKeepDims() ? reduced : dropAxes(reduced, Axes::of(op.getAxes())));
}

static Expansion expandMean(MeanOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  if (auto integer = llvm::dyn_cast<mlir::IntegerType>(x.getElementType()))
    x = cast(x, mlir::IntegerType::get(op.getContext(), 64, integer.getSignedness()));
  return finish(op, emit, average(x, Axes::of(op.getAxes())));
}

// m + log(sum(e^(x - m))), where m = max(x), or 0 if that is infinite and x - m would be NaN.
template <Form form>
static Expansion expandLogSumExp(LogSumExpOp op, Emitter &emit) {
  Axes axes = Axes::of(op.getAxes());
  Tensor x = emit.widen(op.getInput());
  Tensor peak = reduceMax(x, axes);
  Tensor shift = select(abs(peak) < infinity, peak, 0);
  return finish(op, emit, shift + addWeights(exp(x - shift), axes, form).logarithm);
}

static Expansion expandSquareSum(SquareSumOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  return finish(op, emit, reduceSum(x * x, Axes::of(op.getAxes())));
}

template <Form form>
static Expansion expandLpNorm(LpNormOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  return finish(op, emit, lpNorm(x, Axes::of(op.getAxes()), op.getP(), form));
}

static Expansion expandCumSum(CumSumOp op, Emitter &emit) {
  return accumulate(Combiner::Sum, emit.tensor(op.getInput()), op.getAxis(), op.getExclusive(),
                    op.getReverse());
}

static Expansion expandArgReduce(ArgReduceOp op, Emitter &emit) {
  Axes axes = Axes::only(op.getAxis());
  auto [index, value] =
      findExtremum(emit.tensor(op.getInput()), op.getCombiner(), op.getAxis(), op.getLast());
  if (op.getKeepDims())
    return emit.narrow({index, value});
  return emit.narrow({dropAxes(index, axes), dropAxes(value, axes)});
}

static Expansion expandEqualCount(EqualCountOp op, Emitter &emit) {
  Tensor a = emit.tensor(op.getLhs());
  Tensor matches = equal(a, exactly(a.getSizes(), emit.tensor(op.getRhs())));
  mlir::Type counter = getCounterType(emit, countAlong(a, Axes::all()));
  return emit.narrow(reshape(reduceSum(cast(matches, counter), Axes::all()), {1}));
}

static Expansion expandFloatStatus(FloatStatusOp op, Emitter &emit) {
  Tensor allFinite = reduceMin(abs(emit.tensor(op.getInput())) < infinity, Axes::all());
  return emit.narrow(reshape(~allFinite, {1}));
}

static Expansion expandSegmentSum(SegmentSumOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput()), ids = emit.tensor(op.getIds());
  Sizes sizes = x.getSizes();
  ids = exactly(llvm::ArrayRef(sizes).take_front(ids.getRank()), ids);
  Tensor rows = joinAxes(x, 0, ids.getRank());
  sizes = rows.getSizes();
  sizes.front() = op.getSegments();
  Tensor zeros = emit.fill(0, x.getElementType(), sizes);
  return emit.narrow(scatter(Combiner::Sum, zeros, flatten(ids), rows));
}

void gk::addReductionExpanders(ExpanderRegistry &registry) {
  registry.add("sum", expandMean);
  registry.add("log1p", expandLogSumExp<Form::Careful>);
  registry.add("shifted", asLastResort(expandLogSumExp<Form::Plain>));
  registry.add("sum", expandSquareSum);
  registry.add("compare", expandArgReduce);
  registry.add("sum", expandEqualCount);
  registry.add("compare", expandFloatStatus);
  registry.add("scatter", expandSegmentSum);
  registry.add("wide-range", expandLpNorm<Form::Careful>);
  registry.add("sum", unlessHalf(asLastResort(expandLpNorm<Form::Plain>)));
  registry.add("scan", expandCumSum);
}

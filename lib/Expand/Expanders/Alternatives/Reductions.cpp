// Reductions and scans as products, pools or elementwise ops.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Rebuilding.h"

#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/ReductionOps.h"

using namespace gk;

static Expansion declineScatteredAxes(Emitter &emit) {
  return emit.decline("its axes are not neighbours");
}

static Tensor combineTwo(Combiner combiner, Tensor a, Tensor b) {
  if (a.getElementType().isInteger(1))
    return combiner == Combiner::Sum || combiner == Combiner::Max ? a | b : a & b;
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return combiner == Combiner::Sum ? a + b : a * b;
  return combiner == Combiner::Max ? max(a, b) : min(a, b);
}

static Expansion expandReduceByEachAxis(ReduceOp op, Emitter &emit) {
  if (op.getAxes().size() < 2)
    return emit.decline("it has one axis");
  Tensor x = emit.widen(op.getInput());
  for (int64_t axis : llvm::reverse(op.getAxes()))
    x = reduce(op.getCombiner(), x, Axes::only(axis));
  return emit.narrow(x);
}

static Expansion expandMeanByEachAxis(MeanOp op, Emitter &emit) {
  if (op.getAxes().size() < 2)
    return emit.decline("it has one axis");
  Tensor x = emit.widen(op.getInput());
  for (int64_t axis : op.getAxes())
    x = compose<MeanOp>(x, axis, /*keep_dims=*/true);
  return emit.narrow(op.getKeepDims() ? x : dropAxes(x, Axes::of(op.getAxes())));
}

// The minimum is the maximum in reverse order. On booleans, a sum is a maximum.
static Expansion expandReduceByItsTwin(ReduceOp op, Emitter &emit) {
  using enum Combiner;
  Tensor x = emit.tensor(op.getInput());
  Axes axes = Axes::of(op.getAxes());
  bool isBoolean = x.getElementType().isInteger(1);
  if (op.getCombiner() == Sum || op.getCombiner() == Product)
    return isBoolean ? reduce(op.getCombiner() == Sum ? Max : Min, x, axes)
                     : emit.decline("it is no extreme");
  auto flip = [&](Tensor y) { return isBoolean ? ~y : y.getElementType().isFloat() ? -y : -1 - y; };
  return flip(reduce(op.getCombiner() == Max ? Min : Max, flip(x), axes));
}

static Expansion expandSumByOnes(ReduceOp op, Emitter &emit) {
  Tensor x = isolateAxes(emit.tensor(op.getInput()), op.getAxes());
  if (!x || op.getCombiner() != Combiner::Sum || x.getElementType().isInteger(1))
    return emit.decline("it is no sum of numbers along neighbouring axes");
  Tensor rows = joinAxes(swapAxes(x, 1, 2), 0, 2);
  Tensor ones = emit.fill(1, x.getElementType(), {rows.getSize(1), 1});
  return reshape(matmul(rows, ones), getStaticSizes(op));
}

static Expansion expandSumByMean(ReduceOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  int64_t count = countAlong(x, Axes::of(op.getAxes())).getStatic();
  if (op.getCombiner() != Combiner::Sum || !x.getElementType().isFloat() ||
      static_cast<double>(count) > getLargest(x))
    return emit.decline("it is no sum of floats whose count is a float too");
  return emit.narrow(compose<MeanOp>(x, op.getAxes(), /*keep_dims=*/true) * count);
}

/// A pool whose one window covers `axes`. Null unless they are neighbours.
template <typename Pool>
static Tensor poolOver(Tensor x, llvm::ArrayRef<int64_t> axes) {
  Shape window(x.getShape().take_back(2));
  if (x.getRank() != 4 || axes != ShapeRef{2, 3}) {
    x = isolateAxes(x, axes);
    if (!x)
      return x;
    window = {x.getShape()[1], 1};
    x = insertAxis(x, 0);
  }
  Shape ones(2, 1), zeros(2, 0);
  return compose<Pool>(x, window, ones, ones, zeros, zeros, /*ceil=*/false, false);
}

static Expansion expandMeanByPool(MeanOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (!x.getElementType().isFloat())
    return emit.decline("its elements are not floats");
  Tensor y = poolOver<AveragePoolOp>(x, Axes::of(op.getAxes()).resolve(x));
  return y ? reshape(y, getStaticSizes(op)) : declineScatteredAxes(emit);
}

static Expansion expandMaximumByPool(ReduceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (op.getCombiner() != Combiner::Max || x.getElementType().isInteger(1))
    return emit.decline("it is no maximum of numbers");
  Tensor y = poolOver<MaxPoolOp>(x, op.getAxes());
  return y ? reshape(y, getStaticSizes(op)) : declineScatteredAxes(emit);
}

// Each step combines the two halves, and sets an odd element aside.
static Expansion expandReduceByHalves(ReduceOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  for (int64_t axis : op.getAxes()) {
    llvm::SmallVector<Tensor> odd;
    for (int64_t size = x.getShape()[axis]; size > 1; size /= 2) {
      if (size % 2 == 1)
        odd.push_back(sliceAxis(x, axis, size - 1, 1));
      Tensor front = sliceAxis(x, axis, 0, size / 2);
      x = combineTwo(op.getCombiner(), front, sliceAxis(x, axis, size / 2, size / 2));
    }
    for (Tensor element : odd)
      x = combineTwo(op.getCombiner(), x, element);
  }
  return emit.narrow(x);
}

// Each step doubles the number of elements that each place has combined.
static Expansion expandScanByShifts(ScanOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  int64_t axis = op.getAxis(), size = x.getShape()[axis];
  for (int64_t shift = 1; shift < size; shift *= 2) {
    Tensor earlier = sliceAxis(x, axis, 0, size - shift);
    Tensor rest = combineTwo(op.getCombiner(), earlier, sliceAxis(x, axis, shift, size - shift));
    x = concat({sliceAxis(x, axis, 0, shift), rest}, axis);
  }
  return emit.narrow(x);
}

static Expansion expandScanByCumSum(ScanOp op, Emitter &emit) {
  if (op.getCombiner() != Combiner::Sum)
    return emit.decline("it is no sum");
  return apply<CumSumOp>(emit.tensor(op.getInput()), op.getAxis());
}

void gk::addReductionAlternatives(Alternatives &forms) {
  using enum Demands;
  forms.add("each-axis", expandReduceByEachAxis);
  forms.add("each-axis", expandMeanByEachAxis, Floats);
  forms.add("twin", expandReduceByItsTwin);
  forms.add("mean", expandSumByMean, StaticSizes);
  forms.add("ones", expandSumByOnes, StaticSizes);
  forms.add("pool", expandMeanByPool, StaticSizes);
  forms.add("pool", expandMaximumByPool, StaticSizes);
  forms.add("halves", expandReduceByHalves, StaticSizes);
  forms.add("cumsum", expandScanByCumSum);
  forms.add("shifts", expandScanByShifts, StaticSizes);
}

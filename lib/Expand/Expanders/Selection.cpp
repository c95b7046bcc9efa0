// Expanders for sorting, and for the ops that choose elements by their values.

#include "Expanders.h"
#include "Formulas.h"
#include "Places.h"
#include "Taps.h"

#include "gk/Dialect/Loops.h"
#include "gk/Dialect/SelectionOps.h"
#include "gk/Dialect/SortingOps.h"

using namespace gk;

/// Whether two elements are level in a sort: equal, or both NaN.
static Tensor areLevel(Tensor a, Tensor b) {
  Tensor isEqual = equal(a, b);
  if (!a.getElementType().isFloat())
    return isEqual;
  Tensor isNan = notEqual(a, a);
  return isEqual | (isNan & notEqual(b, b));
}

// An element's rank is the number of those that come before it. For targets that cannot sort.
static Expansion expandArgsortByRanks(ArgsortOp op, Emitter &emit) {
  Tensor x = swapAxes(emit.tensor(op.getInput()), op.getAxis(), -1);
  Size count = fillInSizes(emit, op.getCount(), op.getDynamicCount()).front();
  Sizes sizes = x.getSizes();
  x = joinAxes(x, 0, x.getRank() - 1);
  sizes.back() = emit.sameSize(count, min(count, x.getSize(1)));
  mlir::Type counter = getCounterType(emit, x.getSize(1));
  Tensor own = insertAxis(x, 1), other = insertAxis(x, 2);
  Tensor place = indexAlong(own, 2, counter), isEarlier = indexAlong(other, 1, counter) < place;
  Tensor lower = op.getDescending() ? own : other, upper = op.getDescending() ? other : own;
  Tensor isBelow = lower < upper;
  if (x.getElementType().isFloat())
    isBelow = isBelow | notEqual(upper, upper);
  Tensor precedes = select(areLevel(own, other), isEarlier, isBelow);
  Tensor rank = reduceSum(cast(precedes, counter), Axes::only(1));
  Tensor hasRank = equal(rank, countUp(emit, counter, sizes.back(), 2));
  Tensor order = reshape(reduceSum(select(hasRank, place, 0), Axes::only(2)), sizes);
  return emit.narrow(swapAxes(order, op.getAxis(), -1));
}

static Expansion expandSort(SortOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor order = argsort(x, op.getAxis(), x.getSize(op.getAxis()), op.getDescending());
  return {takeAlong(x, order, op.getAxis()), order};
}

static Expansion expandTopK(TopKOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Size count = fillInSizes(emit, op.getCount(), op.getDynamicCount()).front();
  Tensor order = argsort(x, op.getAxis(), count, !op.getSmallest());
  return {takeAlong(x, order, op.getAxis()), order};
}

static Expansion expandNonZero(NonZeroOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor places = insertAxis(findPlaces(flatten(cast(x, emit.getOpBuilder().getI1Type()))), 0);
  if (x.getRank() == 0)
    return emit.fill(0, emit.getOpBuilder().getI64Type(), {0, places.getSize(1)});
  return concat(findCoordinates(places, x.getSizes()), 0);
}

static Expansion expandCompress(CompressOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), truths = emit.tensor(op.getCondition());
  truths = sliceAxis(truths, 0, 0, min(truths.getSize(0), x.getSize(op.getAxis())));
  return gather(x, findPlaces(truths), op.getAxis());
}

/// The order of the rows of a matrix. Each sort is stable, so the last column goes first.
static Tensor orderRows(Tensor rows) {
  Builder &emit = rows.getBuilder();
  Size count = rows.getSize(0), width = rows.getSize(1);
  if (width.getStatic() == 1)
    return argsort(flatten(rows), 0, count);
  auto sortByColumn = [&](Size step, llvm::ArrayRef<Tensor> order) -> Tensors {
    Tensor column = flatten(gather(sliceAxis(rows, 1, width - 1 - step, 1), order[0], 0));
    return {reshape(gather(order[0], argsort(column, 0, count), 0), count)};
  };
  return repeat(emit, width, {emit.iota(emit.getOpBuilder().getI64Type(), count, 0)}, sortByColumn)
      .front();
}

// In a sorted list, each run of equal slices starts with the one that occurs first.
static Expansion expandUnique(UniqueOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor rows =
      joinAxes(swapAxes(isolateAxis(x, Axes::only(op.getAxis()).resolve(x).front()), 0, 1), 1, 3);
  Tensor order = orderRows(rows), sorted = gather(rows, order, 0);
  mlir::Type i64 = order.getElementType();
  Tensor place = indexAlong(order, 0, i64);
  Tensor repeats = reduceMin(areLevel(sorted, gather(sorted, place - 1, 0)), Axes::only(1));
  Tensor isFirst = equal(place, 0);
  isFirst = isFirst | ~flatten(repeats);
  Tensor run = scan(Combiner::Sum, cast(isFirst, i64), 0) - 1;
  Tensor firsts = gather(order, findPlaces(isFirst), 0);
  auto invert = [&](Tensor permutation, Tensor values) {
    return scatter(std::nullopt, emit.fill(0, i64, values.getSizes()), permutation, values);
  };
  if (!op.getSorted()) {
    Tensor byOccurrence = argsort(firsts, 0, firsts.getSize(0));
    run = gather(invert(byOccurrence, indexAlong(firsts, 0, i64)), run, 0);
    firsts = gather(firsts, byOccurrence, 0);
  }
  Tensor zeros = emit.fill(0, i64, firsts.getSizes());
  Tensor counts = scatter(Combiner::Sum, zeros, run, emit.fill(1, i64, run.getSizes()));
  return {gather(x, firsts, op.getAxis()), firsts, invert(order, run), counts};
}

void gk::addSelectionExpanders(ExpanderRegistry &registry) {
  registry.add("ranks", expandArgsortByRanks);
  registry.add("argsort", expandSort);
  registry.add("argsort", expandTopK);
  registry.add("scan", expandNonZero);
  registry.add("gather", expandCompress);
  registry.add("runs", expandUnique);
}

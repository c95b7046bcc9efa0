// Gathers, slices and other ways of moving elements, in terms of each other.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Carriers.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "Expand/Views.h"
#include "gk/Dialect/LookupOps.h"

using namespace gk;

static bool isKnownWithin(Tensor indices, Size bound) {
  if (!bound.isStatic()) {
    auto check = indices.getValue().getDefiningOp<CheckIndexOp>();
    return check && check.getSizes().size() == 1 && !check.getFromEnd() && !check.getIgnore() &&
           bound.isKnownToEqual(Size(indices.getBuilder(), check.getSizes().front()));
  }
  int64_t size = bound.getStatic();
  if (getRange(indices).isWithin({0, static_cast<double>(size - 1)}))
    return true;
  std::optional<Shape> known = findIntegers(indices);
  return known && llvm::all_of(*known, [&](int64_t index) { return 0 <= index && index < size; });
}

/// Indices in a type that holds `size` too.
static Tensor widenIndices(Tensor indices, int64_t size) {
  bool isWide = ElementRange::of(indices.getElementType()).high >= static_cast<double>(size);
  return isWide && !isUnsigned(indices.getElementType()) ? indices : toIndex(indices);
}

/// `indices`, with `size` in place of each that is out of range.
static Tensor divertToSpare(Tensor indices, Size size) {
  if (!size.isStatic()) {
    indices = toIndex(indices);
    return select(isWithin(indices, size), indices,
                  indices.getBuilder().fromSize(size, indices.getElementType()));
  }
  indices = widenIndices(indices, size.getStatic());
  Tensor valid = clamp(indices, 0, size.getStatic());
  return select(indices < 0, size.getStatic(), valid);
}

// Most formats have no gather that gives 0 out of range, so gk.take gets only valid indices.
static Expansion expandGatherByTake(GatherOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), indices = emit.tensor(op.getIndices());
  int64_t axis = op.getAxis(), size = x.getShape()[axis];
  if (size != 0 && isKnownWithin(indices, x.getSize(axis)))
    return compose<TakeOp>(x, indices.getValue(), axis);
  // An axis that may be empty has no valid index, until it gets a slice of zeros.
  if (size <= 0) {
    indices = divertToSpare(indices, x.getSize(axis));
    return compose<TakeOp>(padAxis(x, axis, 0, 1), indices.getValue(), axis);
  }
  indices = widenIndices(indices, size);
  Tensor valid = clamp(indices, 0, size - 1), y = compose<TakeOp>(x, valid.getValue(), axis);
  Sizes sizes = indices.getSizes();
  sizes.append(x.getRank() - axis - 1, 1);
  return select(reshape(equal(valid, indices), sizes), y, 0);
}

static Expansion expandTakeByPlainGather(TakeOp op, Emitter &emit) {
  Tensor indices = emit.tensor(op.getIndices());
  if (getRange(indices).low < 0)
    return emit.decline("an index may be negative");
  return gather(emit.tensor(op.getInput()), indices, op.getAxis());
}

static Expansion expandTakeByGatherNd(TakeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor rows = swapAxes(isolateAxes(x, Axes::only(op.getAxis()).resolve(x)), 0, 1);
  Tensor places = insertAxis(flatten(emit.tensor(op.getIndices())), 1);
  return reshape(swapAxes(compose<GatherNdOp>(rows, places.getValue()), 0, 1), getStaticSizes(op));
}

namespace {
/// Indices in equal steps. One that starts at -1 lies outside the axis.
struct Progression {
  int64_t start, step, count;
};
} // namespace

/// Covers every `period`-th of `indices`, from `phase` on.
static llvm::SmallVector<Progression> listProgressions(ShapeRef indices, int64_t size,
                                                       int64_t phase, int64_t period) {
  llvm::SmallVector<Progression> runs;
  for (int64_t place = phase; place < std::ssize(indices); place += period) {
    int64_t index = 0 <= indices[place] && indices[place] < size ? indices[place] : -1;
    Progression *last = runs.empty() ? nullptr : &runs.back();
    bool isAlike = last && (last->start < 0) == (index < 0);
    if (isAlike && last->count == 1 && index > last->start)
      last->step = index - last->start;
    if (isAlike && (index < 0 || index == last->start + last->step * last->count))
      ++last->count;
    else
      runs.push_back({index, 1, 1});
  }
  return runs;
}

// Constant indices are cut into runs, each of which is a slice. Those of a resize, such as
// 0 0 1 1 2 2, make few runs if they are first dealt out in turn.
static Expansion expandGatherBySlices(GatherOp op, Emitter &emit) {
  constexpr int64_t maxPeriod = 16;
  constexpr size_t maxSlices = 1024;
  std::optional<Shape> indices = findIntegers(emit.tensor(op.getIndices()));
  if (!indices)
    return emit.decline("its indices are not a small constant");
  Tensor x = isolateAxis(emit.tensor(op.getInput()), op.getAxis());
  int64_t size = x.getShape()[1], best = 0;
  size_t fewest = maxSlices + 1;
  for (int64_t period = 1; period <= maxPeriod; ++period) {
    size_t count = 0;
    for (int64_t phase = 0; phase < period; ++phase)
      count += listProgressions(*indices, size, phase, period).size();
    if (std::ssize(*indices) % period == 0 && count < fewest)
      std::tie(best, fewest) = std::pair(period, count);
  }
  if (best == 0)
    return emit.decline("its indices make too many slices");

  auto phases = llvm::map_to_vector(llvm::seq(best), [&](int64_t phase) {
    auto pieces = llvm::map_to_vector(listProgressions(*indices, size, phase, best), [&](auto run) {
      return run.start < 0
                 ? emit.fill(0, x.getElementType(), {x.getSize(0), run.count, x.getSize(2)})
                 : sliceAxis(x, 1, run.start, run.count, run.step);
    });
    return concat(pieces, 1);
  });
  return reshape(concat(phases, 2), getStaticSizes(op));
}

// The table times a matrix that has a 1 for each index.
static Expansion expandGatherByProduct(GatherOp op, Emitter &emit) {
  Tensor x = isolateAxis(emit.tensor(op.getInput()), op.getAxis());
  if (x.getElementType().isInteger(1) || !getRange(op.getInput(), Weights::Read).isFinite())
    return emit.decline("its elements are not known to be finite numbers");
  int64_t size = x.getShape()[1];
  Tensor indices = insertAxis(flatten(widenIndices(emit.tensor(op.getIndices()), size)), 1);
  Tensor isChosen = equal(indices, emit.iota(indices.getElementType(), {size}, 0));
  Tensor y = matmul(convert(emit, isChosen, x.getElementType()), joinAxes(swapAxes(x, 0, 1), 1, 3));
  return reshape(swapAxes(splitAxis(y, 1, {x.getSize(0), x.getSize(2)}), 0, 1), getStaticSizes(op));
}

// An update that is out of range goes to a spare row.
static Expansion expandScatterByScatterNd(ScatterOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), indices = emit.tensor(op.getIndices());
  Size size = x.getSize(0);
  if (!isKnownWithin(indices, size)) {
    indices = divertToSpare(indices, size);
    x = padAxis(x, 0, 0, 1);
  }
  Tensor y = apply<ScatterNdOp>(x, insertAxis(indices, 1).getValue(), op.getUpdates(),
                                op.getCombinerAttr());
  return sliceAxis(y, 0, 0, size);
}

// Each row comes from its last update, or else from the input.
static Expansion expandScatterByGather(ScatterOp op, Emitter &emit) {
  std::optional<Shape> indices = findIntegers(emit.tensor(op.getIndices()));
  if (!indices || op.getCombiner())
    return emit.decline("it does not replace rows that are known");
  Tensor x = emit.tensor(op.getInput());
  int64_t size = x.getShape().front();
  Shape sources = llvm::to_vector(llvm::seq(size));
  for (auto [update, row] : llvm::enumerate(*indices))
    if (0 <= row && row < size)
      sources[row] = size + static_cast<int64_t>(update);
  Tensor both = concat({x, emit.tensor(op.getUpdates())}, 0);
  return gather(both, emit.constant(emit.getOpBuilder().getI64TensorAttr(sources)), 0);
}

// Each row is compared with each index.
static Expansion expandScatterByComparing(ScatterOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), updates = emit.tensor(op.getUpdates());
  Size size = x.getSize(0), count = updates.getSize(0);
  Tensor indices = insertAxis(widenIndices(emit.tensor(op.getIndices()), size.getStatic()), 1);
  Tensor hits = equal(indices, emit.iota(indices.getElementType(), size, 0));
  std::optional<Combiner> combiner = op.getCombiner();
  if (!combiner) {
    mlir::Type counter = getCounterType(emit, size + count);
    Tensor own = emit.iota(counter, size, 0),
           later = indexAlong(hits, 0, counter) + size.getStatic();
    Tensor sources = reduceMax(select(hits, later, own), Axes::only(0));
    return gather(concat({x, updates}, 0), flatten(sources), 0);
  }
  Sizes sizes{count, size};
  sizes.resize(x.getRank() + 1, 1);
  x = insertAxis(x, 0);
  Operand idle = combiner == Combiner::Sum ? 0 : combiner == Combiner::Product ? 1 : Operand(x);
  Tensor terms = select(reshape(hits, sizes), insertAxis(updates, 1), idle);
  return dropAxes(reduce(*combiner, concat({x, terms}, 0), Axes::only(0)), Axes::only(0));
}

/// Takes the slice along one axis at a time. `takeSteps` does an axis whose step is not 1.
static Tensor
sliceEachAxis(SliceOp op, Tensor x,
              llvm::function_ref<Tensor(Tensor, int64_t axis, Progression)> takeSteps) {
  for (auto [axis, start, step, count] :
       llvm::zip(llvm::seq(x.getRank()), op.getStarts(), op.getSteps(), op.getType().getShape()))
    x = step == 1 || count == 1 ? sliceAxis(x, axis, start, count)
                                : takeSteps(x, axis, {start, step, count});
  return x;
}

// Every n-th element is the first column of a matrix that is n wide. The last comes apart, as its
// row may not be whole.
static Expansion expandSliceByColumns(SliceOp op, Emitter &emit) {
  if (llvm::none_of(op.getSteps(), [](int64_t step) { return std::abs(step) > 1; }))
    return emit.decline("it skips no elements");
  return sliceEachAxis(op, emit.tensor(op.getInput()), [](Tensor x, int64_t axis, Progression run) {
    Sizes sizes = x.getSizes();
    int64_t width = std::abs(run.step), last = run.start + run.step * (run.count - 1);
    int64_t first = std::min(run.start, last), size = sizes[axis].getStatic();
    int64_t rows = std::min(run.count, size / width);
    int64_t start = std::min(first, size - rows * width);
    x = isolateAxis(x, axis);
    Tensor matrix =
        reshape(sliceAxis(x, 1, start, rows * width), {x.getSize(0) * rows, width, x.getSize(2)});
    Tensor y = reshape(sliceAxis(matrix, 1, first - start, 1), {x.getSize(0), rows, x.getSize(2)});
    if (rows < run.count)
      y = concat({y, sliceAxis(x, 1, std::max(run.start, last), 1)}, 1);
    sizes[axis] = run.count;
    return reshape(run.step > 0 ? y : sliceAxis(y, 1, run.count - 1, run.count, -1), sizes);
  });
}

static Expansion expandSliceByGather(SliceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  for (auto [axis, start, step, count] :
       llvm::zip(llvm::seq(x.getRank()), op.getStarts(), op.getSteps(), op.getType().getShape()))
    if (count != x.getShape()[axis] || step < 0)
      x = gather(x, emit.iota(getCounterType(emit, x.getSize(axis)), {count}, 0) * step + start,
                 axis);
  return x;
}

// The view of each element's number says where the element comes from.
static Expansion expandViewByGather(mlir::Operation *op, Emitter &emit) {
  Tensor x = emit.tensor(op->getOperand(0));
  Size count = product(x.getSizes());
  Tensor numbers = reshape(emit.iota(getCounterType(emit, count), count, 0), x.getSizes());
  mlir::Type type = tensorType(op->getResult(0)).clone(numbers.getElementType());
  Tensor sources = emit.tensor(rebuild(emit, op, numbers.getValue(), type)->getResult(0));
  return reshape(gather(flatten(x), flatten(sources), 0), sources.getSizes());
}

static Expansion expandBroadcastByGather(BroadcastToOp op, Emitter &emit) {
  Sizes sizes = getStaticSizes(op);
  Tensor x = emit.tensor(op.getInput());
  x = reshape(x, alignSizes(x, sizes.size()));
  for (int64_t axis : findRepeatedAxes(x, sizes))
    x = gather(x, emit.fill(0, getCounterType(emit, 1), sizes[axis]), axis);
  return x;
}

static Expansion expandConcatByPads(ConcatOp op, Emitter &emit) {
  if (op.getType().getElementType().isInteger(1))
    return emit.decline("booleans have no sum");
  int64_t axis = op.getAxis(), before = 0, after = op.getType().getDimSize(axis);
  Tensor sum;
  for (mlir::Value part : op.getInputs()) {
    int64_t size = tensorType(part).getDimSize(axis);
    after -= size;
    Tensor placed = padAxis(emit.tensor(part), axis, before, after);
    before += size;
    sum = sum ? sum + placed : placed;
  }
  return emit.lastResort(sum, "turns -0 into 0");
}

void gk::addIndexingAlternatives(Alternatives &forms) {
  using enum Demands;
  forms.add("take", expandGatherByTake);
  forms.add("slices", expandGatherBySlices, StaticSizes);
  forms.add("product", expandGatherByProduct, StaticSizes);
  forms.add("plain-gather", expandTakeByPlainGather);
  forms.add("gather-nd", expandTakeByGatherNd, StaticSizes);
  forms.add("scatter-nd", expandScatterByScatterNd);
  forms.add("gather", expandScatterByGather, StaticSizes);
  forms.add("compare", expandScatterByComparing, StaticSizes);
  forms.add("columns", expandSliceByColumns, StaticSizes);
  forms.add("gather", expandSliceByGather, StaticSizes);
  forms.addFor<TransposeOp, TileOp>("gather", expandViewByGather, StaticSizes);
  forms.add("gather", expandBroadcastByGather, StaticSizes);
  forms.add("pads", expandConcatByPads, StaticSizes);
}

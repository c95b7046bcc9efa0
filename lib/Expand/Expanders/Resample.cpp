// Expanders for sampling on grids, and for pooling over regions and adaptive windows.

#include "Expanders.h"
#include "Formulas.h"
#include "Taps.h"

#include "gk/Dialect/ResampleOps.h"

using namespace gk;

static Expansion expandGridSample(GridSampleOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), grid = promote(op, op.getGrid(), emit);
  int64_t rank = x.getRank() - 2;
  Sizes sizes = grid.getSizes();
  sizes.front() = x.getSize(0);
  sizes.back() = rank;
  grid = exactly(sizes, grid);
  llvm::SmallVector<Tensor> places;
  for (int64_t axis = 0; axis < rank; ++axis) {
    Tensor size = emit.fromSize(x.getSize(axis + 2), grid.getElementType());
    Tensor half = (dropAxes(sliceAxis(grid, -1, rank - 1 - axis, 1), Axes::only(-1)) + 1) * 0.5;
    places.push_back(op.getAlignCorners() ? half * (size - 1) : half * size - 0.5);
  }
  bool isNearest = op.getMode() == "nearest";
  Tensor y = sampleAt(isNearest ? x : toInterpolated(op, emit, x), places, op.getMode(),
                      op.getPadding(), op.getAlignCorners());
  return isNearest ? y : fromInterpolated(y, x.getElementType());
}

// Index i of n lies at (2 i + 1 - n) / n, or over n - 1 if the corners align.
static Expansion expandAffineGrid(AffineGridOp op, Emitter &emit) {
  Sizes sizes = fillInSizes(emit, op.getSizes(), op.getDynamicSizes());
  int64_t rank = std::ssize(sizes);
  Tensor matrix = emit.widen(op.getInput());
  mlir::Type element = matrix.getElementType();
  Sizes spread(rank + 2, 1);
  spread.front() = matrix.getSize(0);
  spread.back() = rank;
  matrix = exactly({spread.front(), rank, rank + 1}, matrix);
  auto column = [&](int64_t index) { return reshape(sliceAxis(matrix, 2, index, 1), spread); };
  Tensor grid = column(rank);
  for (int64_t axis = 0; axis < rank; ++axis) {
    Size size = sizes[axis];
    Tensor place = countUp(emit, element, size, rank - axis + 1) * 2;
    place = place - emit.fromSize(size - 1, element);
    place = place / emit.fromSize(op.getAlignCorners() ? max(size - 1, 1) : size, element);
    grid = grid + place * column(rank - 1 - axis);
  }
  return emit.narrow(grid);
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

/// The taps (taps, R, bins) along an axis of `size`, for regions with these ends, each (R, 1).
using RegionTaps = llvm::function_ref<Taps(Tensor start, Tensor end, int64_t bins, Size size)>;

// The channels go last, so that each tap reads a whole vector. Where a bin may have as many taps as
// the image has rows and columns, `isWide` combines the rows first.
template <typename Op>
static Tensor poolRegions(Op op, Emitter &emit, Tensor boxes, Combiner combiner, bool isWide,
                          RegionTaps listTaps) {
  Tensor x = transpose(promote(op, op.getInput(), emit), {0, 2, 3, 1});
  Size height = x.getSize(1), width = x.getSize(2);
  Size count = emit.sameSize(boxes.getSize(0), emit.tensor(op.getImages()).getSize(0));
  boxes = exactly({count, 4}, boxes) * op.getScale();
  auto listAlong = [&](int64_t axis, Size size) {
    Tensor start = sliceAxis(boxes, 1, 1 - axis, 1), end = sliceAxis(boxes, 1, 3 - axis, 1);
    Taps taps = listTaps(start, end, op.getBins()[axis], size);
    return Taps{insertAxis(taps.index, 3 - axis), insertAxis(taps.weight, 3 - axis)};
  };
  Taps rows = listAlong(0, height), columns = listAlong(1, width);
  Tensor images = reshape(toIndex(emit.tensor(op.getImages())), {1, count, 1, 1});
  Tensor exists = cast(isWithin(images, x.getSize(0)), rows.weight.getElementType());
  rows = crossTaps({images, exists}, rows, height);
  if (isWide) {
    x = combineTaps(combiner, joinAxes(x, 0, 2), 0, rows);
    x = dropAxes(x, Axes::only(2));
    Sizes sizes{1, count, op.getBins()[0], 1};
    rows = {reshape(emit.iota(images.getElementType(), product(sizes), 0), sizes),
            emit.fill(1, exists.getElementType(), sizes)};
  }
  Taps taps = crossTaps(rows, columns, width);
  return transpose(combineTaps(combiner, joinAxes(x, 0, 3), 0, taps), {0, 3, 1, 2});
}

static Taps listAlignTaps(RoiAlignOp op, Tensor start, Tensor end, int64_t bins, Size size) {
  Builder &emit = start.getBuilder();
  mlir::Type element = start.getElementType();
  Tensor length = end - start;
  Tensor bin = (op.getHalfPixel() ? length : max(length, 1)) / bins;
  start = op.getHalfPixel() ? start - 0.5 : start;
  start = start + emit.iota(element, {bins}, 0) * bin;

  bool adapts = op.getSamples() == 0;
  Tensor samples = adapts ? ceil(bin) : emit.scalar(op.getSamples(), element);
  Tensor step = bin / samples;
  // A bin of more samples than this has them almost 1 apart, so these cover the image, and one
  // sample past either end of it.
  Size most = adapts ? size + 6 : op.getSamples();
  Tensor number = countUp(emit, element, most, 3);
  if (adapts)
    number = number + max(floor((-1 - start) / step) - 2, 0);
  // A repeated sample does not change the largest.
  number = op.getLargest() ? min(number, samples - 1) : number;
  Tensor places = start + (number + 0.5) * step;

  Tensor limit = emit.fromSize(size, element);
  Tensor counts = number < samples;
  counts = counts & (number >= 0);
  counts = counts & (places >= -1);
  counts = counts & (places <= limit);
  places = clamp(places, 0, limit - 1);
  Tensor numbers = listNeighbours(places, 1), weight = linearWeight(numbers - places);
  weight = select(counts, op.getLargest() ? weight : weight / samples, 0);
  return {joinAxes(clampIndex(numbers, size), 0, 2), joinAxes(weight, 0, 2)};
}

// No weight is negative, so the largest term too can be found one axis at a time.
static Expansion expandRoiAlign(RoiAlignOp op, Emitter &emit) {
  return emit.narrow(poolRegions(op, emit, promote(op, op.getBoxes(), emit),
                                 op.getLargest() ? Combiner::Max : Combiner::Sum,
                                 /*isWide=*/op.getSamples() == 0,
                                 [&](auto... region) { return listAlignTaps(op, region...); }));
}

static Tensor roundHalfAway(Tensor x) {
  Tensor below = floor(x), rest = x - below;
  Tensor isPast = rest > 0.5, isHalf = equal(rest, 0.5);
  return below + cast(isPast | (isHalf & (x > 0)), x.getElementType());
}

// Spare taps repeat a bin's last element.
static Taps listRoiPoolTaps(Tensor start, Tensor end, int64_t bins, Size size) {
  Builder &emit = start.getBuilder();
  mlir::Type element = start.getElementType();
  start = roundHalfAway(start);
  Tensor bin = max(roundHalfAway(end) - start + 1, 1) / bins;
  Tensor i = emit.iota(element, {bins}, 0);
  Tensor first = max(floor(i * bin) + start, 0);
  Tensor past = ceil((i + 1) * bin) + start;
  past = min(past, emit.fromSize(size, element));
  Tensor numbers = first + countUp(emit, element, max(size, 1), 3);
  numbers = min(numbers, past - 1);
  return {clampIndex(numbers, size), like(numbers, cast(first < past, element))};
}

static Expansion expandRoiPool(RoiPoolOp op, Emitter &emit) {
  Tensor boxes = cast(emit.tensor(op.getBoxes()), emit.getOpBuilder().getF32Type());
  return emit.narrow(poolRegions(op, emit, boxes, Combiner::Max, /*isWide=*/true, listRoiPoolTaps));
}

//===----------------------------------------------------------------------===//
// Adaptive pooling
//===----------------------------------------------------------------------===//

namespace {
/// The windows that turn `size` elements into `count`, along the first of `rank` axes.
struct AdaptiveWindows {
  AdaptiveWindows(Builder &emit, Size size, Size count, int64_t rank) {
    mlir::Type i64 = emit.getOpBuilder().getI64Type();
    size = emit.sameSize(size, max(size, 1));
    Tensor n = emit.fromSize(size, i64), m = emit.fromSize(count, i64);
    Tensor scaled = countUp(emit, i64, count, rank) * n;
    first = scaled / m;
    last = (scaled + n - 1) / m;
    // A window may start as late as (count - 1) / count into its first element.
    Size longest = max((size + count * 2 - 2) / count, 1);
    index = first + countUp(emit, i64, longest, rank + 1);
  }

  Tensor first, last;
  /// (taps, windows...). The taps of a short window run past its end.
  Tensor index;
};
} // namespace

static Expansion expandAdaptiveAveragePool(AdaptiveAveragePoolOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Sizes counts = fillInSizes(emit, op.getSizes(), op.getDynamicSizes());
  int64_t axis = x.getRank() - std::ssize(counts);
  for (Size count : counts) {
    Size size = x.getSize(axis);
    if (size.isStatic() && count.getStatic() > 0 && size.getStatic() % count.getStatic() == 0) {
      Axes within = Axes::only(axis + 1);
      x = dropAxes(average(splitAxis(x, axis, {count, size / count}), within), within);
    } else {
      AdaptiveWindows windows(emit, size, count, 1);
      Tensor index = select(windows.index <= windows.last, windows.index, -1);
      x = combineTaps(Combiner::Sum, x, axis, {index, {}});
      x = x / along(x, axis, cast(windows.last - windows.first + 1, x.getElementType()));
    }
    ++axis;
  }
  return emit.narrow(x);
}

// Window i of m covers element j of n just if window j of n would cover element i of m.
static Expansion expandAdaptiveAveragePoolGrad(AdaptiveAveragePoolGradOp op, Emitter &emit) {
  Tensor shares = emit.widen(op.getInput());
  Sizes sizes = fillInSizes(emit, op.getSizes(), op.getDynamicSizes());
  int64_t axis = shares.getRank();
  for (Size size : llvm::reverse(sizes)) {
    Size count = shares.getSize(--axis);
    AdaptiveWindows windows(emit, max(size, 1), count, 1), covering(emit, count, size, 1);
    shares = shares /
             along(shares, axis, cast(windows.last - windows.first + 1, shares.getElementType()));
    Tensor index = select(covering.index <= covering.last, covering.index, -1);
    shares = combineTaps(Combiner::Sum, shares, axis, {index, {}});
  }
  return emit.narrow(shares);
}

static Expansion expandAdaptiveMaxPool(AdaptiveMaxPoolOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes counts = fillInSizes(emit, op.getSizes(), op.getDynamicSizes());
  int64_t rank = std::ssize(counts), first = x.getRank() - rank;
  Taps taps{emit.fill(0, emit.getOpBuilder().getI64Type(), Sizes(rank + 1, 1)), {}};
  for (int64_t axis = 0; axis < rank; ++axis) {
    Size size = x.getSize(first + axis);
    AdaptiveWindows windows(emit, size, counts[axis], rank - axis);
    Tensor index = min(windows.index, windows.last);
    for (int64_t earlier = 0; earlier < axis; ++earlier)
      index = insertAxis(index, 1);
    taps = crossTaps(taps, {index, {}}, size);
  }
  Axes within = Axes::only(first);
  Tensor elements = gather(joinAxes(x, first, x.getRank()), taps.index, first);
  Tensor largest = reduceMax(elements, within);
  if (!op.getIndices())
    return dropAxes(largest, within);
  Tensor index = reduceMin(select(holds(elements, largest), taps.index, INT64_MAX), within);
  return {dropAxes(largest, within), dropAxes(index, within)};
}

void gk::addResampleExpanders(ExpanderRegistry &registry) {
  registry.add("taps", expandGridSample);
  registry.add("columns", expandAffineGrid);
  registry.add("taps", expandRoiAlign);
  registry.add("taps", expandRoiPool);
  registry.add("axes", expandAdaptiveAveragePool);
  registry.add("axes", expandAdaptiveAveragePoolGrad);
  registry.add("taps", expandAdaptiveMaxPool);
}

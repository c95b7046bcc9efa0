// The tables are as large as the places, and all channels share them.

#include "Taps.h"

#include "Formulas.h"

using namespace gk;
using llvm::StringRef;

Sizes gk::fillInSizes(Builder &emit, ShapeRef list, mlir::ValueRange values) {
  auto next = values.begin();
  return llvm::map_to_vector<6>(list, [&](int64_t size) {
    return mlir::ShapedType::isStatic(size) ? Size(size) : Size(emit, *next++);
  });
}

Tensor gk::countUp(Builder &emit, mlir::Type element, Size count, int64_t rank) {
  Sizes sizes{count};
  sizes.resize(rank, 1);
  return emit.iota(element, sizes, 0);
}

Tensor gk::listNeighbours(Tensor places, Size radius) {
  Builder &emit = places.getBuilder();
  Tensor steps = countUp(emit, places.getElementType(), radius * 2, places.getRank() + 1);
  steps = steps - emit.fromSize(radius - 1, places.getElementType());
  return steps + floor(places);
}

Tensor gk::linearWeight(Tensor distance) { return max(1 - abs(distance), 0); }

// Keys' polynomials, with their zeros as factors.
Tensor gk::cubicWeight(Tensor distance, double a) {
  Tensor d = min(abs(distance), 2);
  Tensor near = (d * (a + 2) - 1) * d - 1;
  Tensor rest = d - 2;
  Tensor far = rest * rest * a;
  Tensor factor = select(d < 1, near, far);
  return (d - 1) * factor;
}

Tensor gk::clampIndex(Tensor numbers, Size size) {
  Builder &emit = numbers.getBuilder();
  // A float saturates, so it needs no i64 on its way.
  bool isFloat = numbers.getElementType().isFloat();
  Tensor index = max(isFloat ? cast(numbers, getCounterType(emit, size)) : toIndex(numbers), 0);
  return toIndex(min(index, emit.fromSize(size - 1, index.getElementType())));
}

Taps gk::crossTaps(const Taps &outer, const Taps &inner, Size innerSize) {
  Builder &emit = outer.index.getBuilder();
  Tensor rows = insertAxis(outer.index, 1);
  rows = rows * emit.fromSize(innerSize, rows.getElementType());
  Taps both{joinAxes(rows + inner.index, 0, 2), {}};
  if (outer.weight)
    both.weight = joinAxes(insertAxis(outer.weight, 1) * inner.weight, 0, 2);
  return both;
}

Tensor gk::combineTaps(Combiner combiner, Tensor x, int64_t axis, const Taps &taps) {
  auto getTerms = [&](Tensor index, Tensor weight) {
    Tensor elements = gather(x, index, axis);
    if (!weight)
      return elements;
    Sizes sizes = weight.getSizes();
    sizes.append(std::max<int64_t>(x.getRank() - axis - 1, 0), 1);
    weight = reshape(cast(weight, x.getElementType()), sizes);
    Tensor terms = elements * weight;
    return select(equal(weight, 0), 0, terms);
  };
  // A few terms are cheaper as a formula than as a reduction, and fuse with more.
  constexpr int64_t mostUnrolled = 4;
  int64_t count = taps.index.getSize(0).getStatic();
  if (count < 1 || count > mostUnrolled)
    return dropAxes(reduce(combiner, getTerms(taps.index, taps.weight), Axes::only(axis)),
                    Axes::only(axis));
  Tensor total;
  for (int64_t tap = 0; tap < count; ++tap) {
    auto row = [&](Tensor table) {
      return table ? dropAxes(sliceAxis(table, 0, tap, 1), Axes::only(0)) : table;
    };
    Tensor index = row(taps.index);
    Tensor term = getTerms(index, row(taps.weight));
    if (total)
      term = combiner == Combiner::Sum ? total + term : max(total, term);
    total = term;
  }
  return total;
}

Covering gk::findCovering(Builder &emit, const AxisWindows &windows, Size size, int64_t axis,
                          int64_t rank) {
  auto [positions, window, stride, dilation, low] = windows;
  mlir::Type i64 = emit.getOpBuilder().getI64Type();
  Tensor place = countUp(emit, i64, size, rank - axis) + low;
  // Without dilation, only one in `stride` elements of a window can fall on a place.
  int64_t step = dilation == 1 ? stride : 1;
  Tensor k = countUp(emit, i64, llvm::divideCeilSigned(window, step), rank + 1) * step;
  k = k + place % step;
  Tensor start = place - k * dilation, p = start / stride;
  Tensor exists = isWithin(k, window);
  exists = exists & isWithin(p, positions);
  return {p, k, exists & equal(p * stride, start)};
}

Tensor gk::toInterpolated(mlir::Operation *op, Emitter &emit, Tensor x) {
  bool isFloat = x.getElementType().isFloat();
  return cast(x, isFloat ? getComputeType(op, emit) : emit.getOpBuilder().getF64Type());
}

Tensor gk::fromInterpolated(Tensor y, mlir::Type element) {
  return cast(element.isFloat() ? y : round(y), element);
}

/// Mirrors whole numbers into [0, size), about the outer elements' centres or their edges.
static Tensor mirrorIndex(Tensor numbers, Size size, bool atCentres) {
  Size length = max((atCentres ? size - 1 : size) * 2, 1);
  Tensor period = numbers.getBuilder().fromSize(length, numbers.getElementType());
  Tensor phase = numbers - floor(numbers / period) * period;
  return min(phase, (atCentres ? period : period - 1) - phase);
}

static Taps listSampleTaps(Tensor places, Size size, StringRef mode, StringRef padding,
                           bool alignsCorners) {
  Tensor end = places.getBuilder().fromSize(size, places.getElementType());
  // Nothing changes further out, and an infinity would spoil the distances.
  if (padding != "reflection")
    places = clamp(places, -3, end + 2);
  Tensor numbers = mode == "nearest" ? insertAxis(round(places), 0)
                                     : listNeighbours(places, mode == "cubic" ? 2 : 1);
  Tensor distance = numbers - places;
  Tensor weight = mode == "cubic" ? cubicWeight(distance, -0.75) : linearWeight(distance);
  if (padding == "zeros") {
    Tensor isBefore = numbers < 0;
    weight = weight * cast(~(isBefore | (numbers >= end)), weight.getElementType());
  }
  if (padding == "reflection")
    numbers = mirrorIndex(numbers, size, alignsCorners);
  return {clampIndex(numbers, size), weight};
}

// The images are joined into one axis, so that one gather serves the whole batch.
Tensor gk::sampleAt(Tensor x, llvm::ArrayRef<Tensor> places, StringRef mode, StringRef padding,
                    bool alignsCorners) {
  Builder &emit = x.getBuilder();
  Tensor first = places.front();
  Tensor images = indexAlong(first, 0, emit.getOpBuilder().getI64Type());
  Taps taps{insertAxis(images, 0), {}};
  taps.weight = emit.fill(1, first.getElementType(), taps.index.getSizes());
  Sizes sizes = x.getSizes();
  for (auto [place, size] : llvm::zip(places, llvm::drop_begin(sizes, 2)))
    taps = crossTaps(taps, listSampleTaps(place, size, mode, padding, alignsCorners), size);
  Tensor channels = joinAxes(swapAxes(x, 0, 1), 1, x.getRank());
  if (mode == "nearest")
    taps = {select(taps.weight > 0, taps.index, -1), {}};
  return swapAxes(combineTaps(Combiner::Sum, channels, 1, taps), 0, 1);
}

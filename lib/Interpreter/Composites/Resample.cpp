// Resampling, one element of the result at a time.

#include "../Elements.h"
#include "Sampling.h"
#include "gk/Dialect/ResampleOps.h"

namespace gk::interpreter {

static double toReal(int64_t size) { return static_cast<double>(size); }

static Dense roundIfInteger(const Dense &y, const Dense &x) {
  return x.kind() == Kind::Integer ? map([](double a) { return std::nearbyint(a); }, y) : y;
}

namespace {
/// One axis of gk.resize: n elements become m, at the scale `over / under`.
struct Resized {
  int64_t n, m;
  double over, under, start = 0, end = 1;
};
} // namespace

static std::vector<Resized> getResized(ResizeOp op, const Frame &in) {
  Ints wanted = in.fillIn(op.getSizes().value_or(IntsRef()), op.getDynamicSizes());
  countOf(wanted);
  std::vector<Resized> axes;
  for (auto [entry, axis] : llvm::enumerate(op.getAxes())) {
    int64_t n = in[op.getInput()].size(axis);
    if (!op.getFactors().empty()) {
      double factor = *in[op.getFactors()[entry]].data<double>();
      axes.push_back({n, wanted[entry], factor >= 0x1p-32 ? std::min(factor, 0x1p24) : 0x1p-32, 1});
      continue;
    }
    if (!op.getScales()) {
      axes.push_back({n, wanted[entry], toReal(wanted[entry]), toReal(n)});
      continue;
    }
    double scale = (*op.getScales())[entry], m = toReal(n) * scale;
    m = std::fmod(scale * 256, 1) == 0 ? m : static_cast<float>(m);
    axes.push_back({n, static_cast<int64_t>(std::min(m, 0x1p62)), scale, 1});
  }
  if (op.getFit() != "stretch" && !axes.empty()) {
    Resized best = *llvm::min_element(axes, [&](const Resized &a, const Resized &b) {
      double excess = a.over * b.under - b.over * a.under;
      return op.getFit() == "not_larger" ? excess < 0 : excess > 0;
    });
    for (Resized &own : axes) {
      double m = best.under == 0 ? 0 : toReal(own.n) * best.over / best.under + 0.5;
      own = {own.n, static_cast<int64_t>(std::min(m, 0x1p62)), best.over, best.under};
    }
  }
  if (Dense region = in[op.getRegion()]) {
    sameSize(region.count(), 2 * std::ssize(axes));
    for (auto [entry, own] : llvm::enumerate(axes)) {
      own.start = region.data<double>()[entry];
      own.end = region.data<double>()[axes.size() + entry];
    }
  }
  return axes;
}

static double getResizedPlace(ResizeOp op, const Resized &own, double i) {
  auto unscale = [&](double x) -> double {
    x = x * own.under / own.over;
    return (op.getScales() || !op.getFactors().empty()) && op.getMode() == "nearest"
               ? static_cast<float>(x)
               : x;
  };
  llvm::StringRef kind = op.getCoordinates();
  double n = toReal(own.n), m = toReal(own.m), length = own.end - own.start;
  if (kind == "tf_crop_and_resize")
    return own.start * (n - 1) + (m == 1 ? 0.5 * length * (n - 1) : i * length * (n - 1) / (m - 1));
  if (m == 1 && (kind == "align_corners" || kind == "pytorch_half_pixel"))
    return 0;
  if (kind == "align_corners")
    return i * (n - 1) / (m - 1);
  if (kind == "asymmetric")
    return unscale(i);
  if (kind == "tf_half_pixel_for_nn")
    return own.over == own.under ? i : unscale(i + 0.5);
  return unscale(i + 0.5) - 0.5 + (kind == "half_pixel_symmetric" ? (n - unscale(m)) / 2 : 0);
}

static AxisTaps getResizeTaps(ResizeOp op, const Resized &own, double place) {
  auto clamp = [&](double index) {
    return static_cast<int64_t>(std::clamp(index, 0.0, toReal(own.n - 1)));
  };
  double below = std::floor(place), rest = place - below;
  if (op.getMode() == "nearest") {
    llvm::StringRef rounding = op.getRounding();
    bool goesUp = rounding.starts_with("round") && rest != 0.5
                      ? rest > 0.5
                      : rest > 0 && rounding.ends_with("ceil");
    return {{clamp(goesUp ? below + 1 : below), 1}};
  }
  std::optional<double> a = op.getMode() == "cubic" ? std::optional(op.getCubicA()) : std::nullopt;
  double over = op.getAntialias() ? std::min(own.over, own.under) : own.under, total = 0;
  auto radius = static_cast<int64_t>(2 * own.under / over) + 1;
  AxisTaps taps;
  for (int64_t step = -radius; step <= radius; ++step) {
    double index = below + toReal(step);
    if (op.getExcludeOutside() && (index < 0 || index >= toReal(own.n)))
      continue;
    taps.push_back({clamp(index), getTapWeight((index - place) * over / own.under, a)});
    total += taps.back().weight;
  }
  for (Tap &tap : taps)
    tap.weight /= total == 0 ? 1 : total;
  return taps;
}

static Dense evaluateResize(ResizeOp op, const Frame &in) {
  Dense input = in[op.getInput()], x = input, isOutside = 0;
  bool isNearest = op.getMode() == "nearest";
  std::vector<Resized> axes = getResized(op, in);
  for (auto [named, own] : llvm::zip_equal(op.getAxes(), axes)) {
    if (own.n == 0 && own.m > 0)
      throw Refusal("axis {0} is empty, and cannot be resized to {1}", named, own.m);
    if (!op.getRegion() && own.over == own.under && own.n == own.m)
      continue;
    int64_t axis = x.axis(named);
    Dense nearest(Kind::Integer, own.m), outside(Kind::Integer, own.m);
    std::vector<AxisTaps> taps;
    for (int64_t i = 0; i < own.m; ++i) {
      double place = getResizedPlace(op, own, toReal(i));
      bool fits = !op.getRegion() || (place >= 0 && place <= toReal(own.n - 1));
      outside.data<Integer>()[i] = fits ? 0 : 1;
      taps.push_back(getResizeTaps(op, own, fits ? place : 0));
      nearest.data<Integer>()[i] = isNearest ? taps.back().front().index : 0;
    }
    if (isNearest) {
      x = gather(x, nearest, axis);
    } else {
      Dense rows = swapAxes(promote(x, Kind::Real), axis, -1);
      rows = tabulateReals(rows.shapeWith(-1, own.m), [&](IntsRef at) {
        return addTerms(rows, at.drop_back(), taps[at.back()]);
      });
      x = swapAxes(rows, axis, -1);
    }
    isOutside = max(isOutside, alongAxis(outside, x, axis));
  }
  mlir::Type element = op.getType().getElementType();
  x = x.kind() == input.kind() ? x : convert(roundIfInteger(x, input), element);
  return op.getRegion() ? select(isOutside, convert(op.getFill(), element), x) : x;
}

static AxisTaps getGridTaps(GridSampleOp op, double coordinate, int64_t size) {
  double n = toReal(size);
  double place =
      op.getAlignCorners() ? (coordinate + 1) / 2 * (n - 1) : ((coordinate + 1) * n - 1) / 2;
  if (std::isinf(place) && op.getPadding() == "reflection")
    place = NAN;
  AxisTaps taps = getTapsAround(op.getMode() == "nearest" ? std::nearbyint(place) : place,
                                op.getMode() == "cubic" ? std::optional(-0.75) : std::nullopt);
  for (Tap &tap : taps) {
    if (size == 0 || op.getPadding() == "zeros")
      break;
    if (op.getPadding() == "reflection" && size > 1) {
      int64_t edge = op.getAlignCorners() ? 0 : 1, period = 2 * (size - 1 + edge);
      int64_t phase = llvm::mod(tap.index, period);
      tap.index = phase < size ? phase : period - edge - phase;
    }
    tap.index = std::clamp<int64_t>(tap.index, 0, size - 1);
  }
  return taps;
}

static Dense evaluateGridSample(GridSampleOp op, const Frame &in) {
  Dense x = in[op.getInput()], grid = in[op.getGrid()];
  int64_t rank = sameSize(x.rank() - 2, grid.size(-1));
  Ints shape{sameSize(x.size(0), grid.size(0)), x.size(1)};
  llvm::append_range(shape, grid.shape().slice(1, rank));
  auto getTaps = [&](IntsRef at) {
    return llvm::map_to_vector<3>(llvm::seq(rank), [&](int64_t axis) {
      Ints index(at);
      index.erase(index.begin() + 1);
      index.push_back(rank - 1 - axis);
      return getGridTaps(op, realAt(grid, index), x.size(axis + 2));
    });
  };
  if (op.getMode() == "nearest")
    return pick(x, shape, [&](IntsRef at) {
      Ints index(at.take_front(2));
      for (const AxisTaps &taps : getTaps(at)) {
        auto tap = llvm::find_if(taps, [](Tap each) { return each.weight == 1; });
        index.push_back(tap == taps.end() ? -1 : tap->index);
      }
      return offsetIn(x.shape(), index);
    });
  Dense reals = promote(x, Kind::Real);
  auto sample = [&](IntsRef at) { return addTerms(reals, at.take_front(2), getTaps(at)); };
  return roundIfInteger(tabulateReals(shape, sample), x);
}

static Dense evaluateAffineGrid(AffineGridOp op, const Frame &in) {
  Dense matrix = in[op.getInput()];
  Ints shape = in.fillIn(op.getSizes(), op.getDynamicSizes());
  int64_t rank = sameSize(std::ssize(shape), matrix.size(1));
  sameSize(rank + 1, matrix.size(2));
  shape.insert(shape.begin(), matrix.size(0));
  shape.push_back(rank);
  return tabulateReals(shape, [&](IntsRef at) {
    double total = realAt(matrix, {at.front(), at.back(), rank});
    for (int64_t column = 0; column < rank; ++column) {
      double i = toReal(at[rank - column]), n = toReal(shape[rank - column]);
      double place = op.getAlignCorners() && n > 1 ? 2 * i / (n - 1) - 1 : (2 * i + 1) / n - 1;
      total += realAt(matrix, {at.front(), at.back(), column}) * place;
    }
    return total;
  });
}

/// `getTaps(start, end, bin, bins, size)` gives the taps of one bin along one axis.
template <typename Op, typename GetTaps>
static Dense evaluateRegions(Op op, const Frame &in, bool takesLargest, GetTaps getTaps) {
  Dense x = in[op.getInput()], boxes = in[op.getBoxes()];
  Ints images = toInts(in[op.getImages()]);
  sameSize(boxes.size(1), 4);
  IntsRef bins = op.getBins();
  Ints shape{sameSize(boxes.size(0), std::ssize(images)), x.size(1), bins[0], bins[1]};
  return tabulateReals(shape, [&](IntsRef at) {
    auto taps = llvm::map_to_vector<2>(llvm::seq<int64_t>(2), [&](int64_t axis) -> AxisTaps {
      return getTaps(realAt(boxes, {at[0], 1 - axis}), realAt(boxes, {at[0], 3 - axis}),
                     at[axis + 2], bins[axis], x.size(axis + 2));
    });
    if (!takesLargest)
      return addTerms(x, {images[at[0]], at[1]}, taps);
    std::optional<double> largest;
    forEachTerm(x, {images[at[0]], at[1]}, taps, [&](double term) {
      if (!largest || term > *largest || std::isnan(term))
        largest = term;
    });
    return largest.value_or(0);
  });
}

static Dense evaluateRoiAlign(RoiAlignOp op, const Frame &in) {
  auto getTaps = [&](double start, double end, int64_t bin, int64_t bins, int64_t size) {
    double length = end * op.getScale() - start * op.getScale(), n = toReal(size);
    length = (op.getHalfPixel() ? length : std::max(length, 1.0)) / toReal(bins);
    start = start * op.getScale() - (op.getHalfPixel() ? 0.5 : 0) + toReal(bin) * length;
    double samples = op.getSamples() > 0 ? toReal(op.getSamples()) : std::ceil(length);
    AxisTaps taps;
    if (!std::isfinite(samples) || samples < 1)
      return taps;
    if (samples > 0x1p24)
      throw Refusal("a bin has {0:e} samples along an axis, too many to interpret", samples);
    for (int64_t sample = 0; sample < static_cast<int64_t>(samples); ++sample) {
      double place = start + (toReal(sample) + 0.5) * length / samples;
      if (!(place >= -1 && place <= n && size > 0)) {
        taps.push_back({0, 0});
        continue;
      }
      AxisTaps around = getTapsAround(std::clamp(place, 0.0, n - 1));
      for (Tap tap : {around[1], around[2]})
        taps.push_back({tap.index, tap.weight / (op.getLargest() ? 1 : samples)});
    }
    return taps;
  };
  return evaluateRegions(op, in, op.getLargest(), getTaps);
}

static Dense evaluateRoiPool(RoiPoolOp op, const Frame &in) {
  auto getTaps = [&](double start, double end, int64_t bin, int64_t bins, int64_t size) {
    auto corner = [&](double x) {
      return std::round(static_cast<float>(x) * static_cast<float>(op.getScale()));
    };
    float length = std::max(corner(end) - corner(start) + 1, 1.0F) / static_cast<float>(bins);
    float first = std::floor(static_cast<float>(bin) * length) + corner(start);
    float past = std::ceil(static_cast<float>(bin + 1) * length) + corner(start);
    AxisTaps taps;
    for (int64_t index = 0; index < size; ++index)
      if (toReal(index) >= first && toReal(index) < past)
        taps.push_back({index, 1});
    return taps;
  };
  return evaluateRegions(op, in, /*takesLargest=*/true, getTaps);
}

/// Applies `summarise` to the elements of each window, and their offsets within the pooled axes.
template <typename Op>
static Dense poolAdaptively(Op op, const Frame &in,
                            llvm::function_ref<Dense(const Dense &, IntsRef)> summarise) {
  Dense x = in[op.getInput()];
  Ints counts = in.fillIn(op.getSizes(), op.getDynamicSizes());
  IntsRef space = x.shape().take_back(counts.size());
  if (llvm::is_contained(space, 0))
    throw Refusal("a pooled axis of {0} is empty", describe(x.shape()));
  Ints shape(x.shape().drop_back(counts.size()));
  Dense rows = x.reshape({countOf(shape), countOf(space)});
  shape.append(counts);
  if (countOf(shape) == 0)
    return Dense(x.kind(), shape);
  llvm::SmallVector<Dense> columns;
  forEachIndex(counts, [&](IntsRef window) {
    Ints starts, lengths, offsets;
    for (auto [i, n, m] : llvm::zip_equal(window, space, counts)) {
      starts.push_back(i * n / m);
      lengths.push_back(llvm::divideCeilSigned((i + 1) * n, m) - starts.back());
    }
    forEachIndex(lengths, [&](IntsRef within) {
      Ints index(starts);
      for (auto [at, step] : llvm::zip_equal(index, within))
        at += step;
      offsets.push_back(offsetIn(space, index));
    });
    Dense elements = pick(rows, {rows.size(0), std::ssize(offsets)},
                          [&](IntsRef at) { return at[0] * rows.size(1) + offsets[at[1]]; });
    columns.push_back(summarise(elements, offsets));
  });
  return concat(columns, 1).reshape(shape);
}

static Results evaluateAdaptiveMaxPool(AdaptiveMaxPoolOp op, const Frame &in) {
  auto largest = [](const Dense &rows, IntsRef) { return reduce(Combiner::Max, rows, 1); };
  Results results{poolAdaptively(op, in, largest)};
  if (op.getIndices())
    results.push_back(poolAdaptively(op, in, [&](const Dense &rows, IntsRef offsets) {
      Dense places(Kind::Integer, std::ssize(offsets));
      llvm::copy(offsets, places.data<Integer>());
      Dense wins =
          compare(Comparison::Eq, rows, largest(rows, {})) + compare(Comparison::Ne, rows, rows);
      return reduce(Combiner::Min, select(wins, places, INT64_MAX), 1);
    }));
  return results;
}

static Dense evaluateAdaptiveAveragePoolGrad(AdaptiveAveragePoolGradOp op, const Frame &in) {
  Dense dy = in[op.getInput()];
  Ints sizes = in.fillIn(op.getSizes(), op.getDynamicSizes());
  int64_t axis = dy.rank() - std::ssize(sizes);
  for (int64_t n : sizes) {
    int64_t m = dy.size(axis);
    if (m == 0)
      throw Refusal("a pooled axis of {0} is empty", describe(dy.shape()));
    Dense dx(Kind::Real, dy.shapeWith(axis, n));
    forEachIndex(dy.shape(), [&](IntsRef at) {
      int64_t first = at[axis] * n / m, end = llvm::divideCeilSigned((at[axis] + 1) * n, m);
      Ints index(at);
      for (index[axis] = first; index[axis] < end; ++index[axis])
        dx.data<double>()[offsetIn(dx.shape(), index)] +=
            dy.data<double>()[offsetIn(dy.shape(), at)] / (end - first);
    });
    dy = dx;
    ++axis;
  }
  return dy;
}

void defineResampling(Definitions &ops) {
  ops.add(evaluateResize);
  ops.add(evaluateGridSample);
  ops.add(evaluateAffineGrid);
  ops.add(evaluateRoiAlign);
  ops.add(evaluateRoiPool);
  ops.add(evaluateAdaptiveMaxPool);
  ops.add(evaluateAdaptiveAveragePoolGrad);
  ops.add([](AdaptiveAveragePoolOp op, const Frame &in) {
    return poolAdaptively(op, in, [](const Dense &rows, IntsRef) { return mean(rows, 1); });
  });
}

} // namespace gk::interpreter

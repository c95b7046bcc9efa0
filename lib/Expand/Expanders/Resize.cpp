// The expander for gk.resize, which interpolates one axis at a time. Places are computed in f64,
// with one division, so that a place that is whole or a half is exactly that.

#include "Expanders.h"
#include "Formulas.h"
#include "Taps.h"

#include "Dialect/Resizing.h"
#include "gk/Dialect/ResampleOps.h"

using namespace gk;
using llvm::StringRef;

namespace {
struct ResizedAxis {
  /// Its place in the op's lists, and in the input.
  int64_t entry, axis;
  Size size, count;
  /// The scale is `given`, or `factor`, or else `ratio`.
  std::optional<float> given;
  SizeRatio ratio;
  Tensor factor;

  /// The scale if it is known to be whole, or else 0.
  int64_t getWholeScale() const {
    if (factor)
      return 0;
    if (given)
      return *given == std::floor(*given) ? static_cast<int64_t>(*given) : 0;
    if (ratio.over.isKnownToEqual(ratio.under))
      return 1;
    int64_t over = ratio.over.getStatic(), under = ratio.under.getStatic();
    return over > 0 && under > 0 && over % under == 0 ? over / under : 0;
  }
};
} // namespace

/// Gathering single elements is dear, so the last axis has its turn when the tensor is smallest.
static llvm::SmallVector<ResizedAxis, 2> listResizedAxes(ResizeOp op, Tensor x) {
  Sizes wanted =
      fillInSizes(x.getBuilder(), op.getSizes().value_or(ShapeRef()), op.getDynamicSizes());
  Sizes sizes = llvm::map_to_vector<6>(op.getAxes(), [&](int64_t axis) { return x.getSize(axis); });
  llvm::SmallVector<ResizedAxis, 2> axes;
  for (auto [entry, axis, size] : llvm::enumerate(op.getAxes(), sizes)) {
    ResizedAxis &own = axes.emplace_back(ResizedAxis{
        static_cast<int64_t>(entry), axis < 0 ? axis + x.getRank() : axis, size, 0, {}, {1, 1}});
    if (op.getScales()) {
      own.given = (*op.getScales())[entry];
      own.count = scaleSize(size, *own.given);
    } else if (!op.getFactors().empty()) {
      Builder &emit = x.getBuilder();
      Tensor factor = cast(emit.tensor(op.getFactors()[entry]), emit.getOpBuilder().getF64Type());
      Tensor isLargeEnough = factor >= 0x1p-32;
      own.factor = select(isLargeEnough, min(factor, 0x1p24), 0x1p-32);
      own.count = wanted[entry];
    } else if (op.getFit() == "stretch") {
      own.count = wanted[entry];
      own.ratio = {own.count, size};
    } else {
      own.ratio = findExtremeRatio(wanted, sizes, /*least=*/op.getFit() == "not_larger");
      own.count = own.ratio.times(size);
    }
  }
  std::ranges::sort(axes, {}, [](const ResizedAxis &own) {
    bool shrinks = own.count.isStatic() && own.count.getStatic() < own.size.getStatic();
    return std::pair(!shrinks, shrinks ? own.axis : -own.axis);
  });
  return axes;
}

/// The scale as a quotient.
static std::pair<Tensor, Tensor> getResizeScale(Builder &emit, const ResizedAxis &own) {
  mlir::Type f64 = emit.getOpBuilder().getF64Type();
  if (own.factor)
    return {own.factor, emit.scalar(1, f64)};
  return {own.given ? emit.scalar(*own.given, f64) : emit.fromSize(own.ratio.over, f64),
          emit.fromSize(own.ratio.under, f64)};
}

/// Where in the input each index of the result lies.
static Tensor locateResized(ResizeOp op, Builder &emit, const ResizedAxis &own) {
  mlir::Type f64 = emit.getOpBuilder().getF64Type();
  auto real = [&](Size size) { return emit.fromSize(size, f64); };
  Tensor i = emit.iota(f64, own.count, 0);
  StringRef kind = op.getCoordinates();
  if (kind == "align_corners" || kind == "tf_crop_and_resize") {
    Tensor last = real(own.size - 1), steps = real(max(own.count - 1, 1));
    if (!op.getRegion())
      return i * last / steps;
    Tensor region = cast(exactly({2 * std::ssize(op.getAxes())}, emit.tensor(op.getRegion())), f64);
    Tensor start = sliceAxis(region, 0, own.entry, 1);
    Tensor length = sliceAxis(region, 0, std::ssize(op.getAxes()) + own.entry, 1) - start;
    i = select(equal(real(own.count), 1), 0.5, i);
    Tensor offset = i * length * last / steps;
    return start * last + offset;
  }

  auto [over, under] = getResizeScale(emit, own);
  auto unscale = [&](Tensor x) {
    x = x * under / over;
    bool isRounded = (own.given || own.factor) && op.getMode() == "nearest";
    return isRounded ? cast(cast(x, emit.getOpBuilder().getF32Type()), f64) : x;
  };
  if (kind == "asymmetric")
    return unscale(i);
  Tensor centre = unscale(i + 0.5);
  if (kind == "tf_half_pixel_for_nn")
    return select(equal(over, under), i, centre);
  Tensor place = centre - 0.5;
  if (kind == "pytorch_half_pixel")
    return select(real(own.count) > 1, place, 0);
  if (kind == "half_pixel")
    return place;
  Tensor covered = unscale(real(own.count));
  return place + (real(own.size) - covered) * 0.5;
}

static Tensor roundPlaces(Tensor places, StringRef rounding) {
  if (rounding == "round_prefer_floor")
    return ceil(places - 0.5);
  if (rounding == "round_prefer_ceil")
    return floor(places + 0.5);
  return rounding == "floor" ? floor(places) : ceil(places);
}

/// Whether a whole scale only repeats each element.
static bool repeatsElements(ResizeOp op) {
  if (op.getMode() != "nearest")
    return false;
  if (op.getCoordinates() == "asymmetric" || op.getCoordinates() == "tf_half_pixel_for_nn")
    return op.getRounding() == "floor";
  return op.getCoordinates().contains("half_pixel") && op.getRounding().starts_with("round");
}

static Taps listResizeTaps(ResizeOp op, const ResizedAxis &own, Tensor places) {
  Builder &emit = places.getBuilder();
  int64_t support = op.getMode() == "cubic" ? 2 : 1;
  Size radius = support;
  if (op.getAntialias() && own.given)
    radius = max(radius, static_cast<int64_t>(std::ceil(double(support) / *own.given)));
  else if (op.getAntialias() && own.factor)
    radius = max(radius,
                 readSize(cast(ceil(support / own.factor), emit.getOpBuilder().getI64Type()), 0));
  else if (op.getAntialias())
    radius = max(radius, (own.ratio.under * support + own.ratio.over - 1) / own.ratio.over);
  Tensor numbers = listNeighbours(places, radius);
  Tensor distance = numbers - places;
  if (op.getAntialias()) {
    auto [over, under] = getResizeScale(emit, own);
    distance = distance * min(over, under) / under;
  }
  Tensor weight = support == 2 ? cubicWeight(distance, op.getCubicA()) : linearWeight(distance);
  if (op.getExcludeOutside())
    weight = select(isWithin(numbers, own.size), weight, 0);
  if (op.getAntialias() || op.getExcludeOutside()) {
    Tensor total = reduceSum(weight, Axes::only(0));
    weight = weight / select(equal(total, 0), 1, total);
  }
  return {clampIndex(numbers, own.size), weight};
}

static Expansion expandResize(ResizeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), isInside;
  mlir::Type element = x.getElementType();
  bool isNearest = op.getMode() == "nearest";
  auto axes = listResizedAxes(op, x);
  if (!op.getRegion())
    llvm::erase_if(axes, [](const ResizedAxis &own) { return own.getWholeScale() == 1; });
  if (axes.empty())
    return x;
  x = isNearest ? x : toInterpolated(op, emit, x);
  for (ResizedAxis &own : axes) {
    if (!emit.getError().empty())
      return x;
    if (int64_t repeats = own.getWholeScale(); repeats > 0 && repeatsElements(op)) {
      Sizes sizes = x.getSizes();
      sizes.insert(sizes.begin() + own.axis + 1, repeats);
      x = joinAxes(broadcastTo(insertAxis(x, own.axis + 1), sizes), own.axis, own.axis + 2);
      continue;
    }
    // Only a size that is asked for can make something of nothing.
    if (!own.given)
      own.size = emit.sameSize(own.size, max(own.size, min(own.count, 1)));
    Tensor places = locateResized(op, emit, own);
    x = isNearest ? gather(x, clampIndex(roundPlaces(places, op.getRounding()), own.size), own.axis)
                  : combineTaps(Combiner::Sum, x, own.axis, listResizeTaps(op, own, places));
    if (op.getRegion()) {
      Tensor fits = places <= emit.fromSize(own.size - 1, places.getElementType());
      fits = along(x, own.axis, fits & (places >= 0));
      isInside = isInside ? isInside & fits : fits;
    }
  }
  x = isNearest ? x : fromInterpolated(x, element);
  return isInside ? select(isInside, x, op.getFill()) : x;
}

void gk::addResizeExpanders(ExpanderRegistry &registry) { registry.add("axes", expandResize); }

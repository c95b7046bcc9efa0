// Expanders for pooling: a reduction over a view of the windows.

#include "Expanders.h"
#include "Formulas.h"
#include "Taps.h"

#include "gk/Dialect/PoolOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace gk;

namespace {

/// The windows of a pooling op.
class Windows {
public:
  template <typename Op>
  explicit Windows(Op op)
      : window(op.getWindow()), strides(op.getStrides()), dilations(op.getDilations()),
        low(op.getLow()), high(op.getHigh()), overhang(window.size(), 0), ceil(op.getCeil()) {
    for (size_t axis = 0; ceil && axis < window.size(); ++axis)
      overhang[axis] = strides[axis] - 1;
  }

  /// (N, C, window..., positions...), with `padding` outside `x`.
  Tensor of(Tensor x, Operand padding) const {
    Shape after(high);
    for (auto [count, extra] : llvm::zip_equal(after, overhang))
      count += extra;
    return cut(padSpace(x, padding, low, after), x);
  }

  /// How many elements of `x` each window holds, in a shape that broadcasts to the result.
  Tensor count(Tensor x, bool withPadding) const {
    Sizes sizes = x.getSizes();
    sizes[0] = sizes[1] = 1;
    Tensor ones = x.getBuilder().fill(1, x.getElementType(), sizes);
    Shape none(window.size(), 0);
    if (!ceil && (withPadding || (low == ShapeRef(none) && high == ShapeRef(none))))
      return x.getBuilder().fromSize(product(Sizes(window.begin(), window.end())),
                                     x.getElementType());
    ones = withPadding ? cut(padSpace(padSpace(ones, 1, low, high), 0, none, overhang), x)
                       : of(ones, 0);
    return dropAxes(reduceSum(ones, getAxes()), getAxes());
  }

  /// The minimum of `formula(at)` over each window, where `at` takes the part of a tensor of
  /// windows that is meant. A small window is spelt out, which needs no sweep of its own.
  Tensor takeLeast(auto formula) const {
    constexpr int64_t mostTaps = 9;
    int64_t taps = mlir::computeProduct(window);
    if (window.empty() || taps > mostTaps)
      return reduceMin(formula(std::identity()), getAxes());
    Tensor least;
    for (int64_t tap : llvm::seq(taps)) {
      Tensor next = formula([&](Tensor part) {
        for (auto [axis, place] :
             llvm::enumerate(mlir::delinearize(tap, mlir::computeStrides(window))))
          part = sliceAxis(part, 2 + axis, place, 1);
        return part;
      });
      least = least ? min(least, next) : next;
    }
    return least;
  }

  /// The axes that run within a window.
  Axes getAxes() const {
    return Axes::of(llvm::to_vector(llvm::seq<int64_t>(2, 2 + std::ssize(window))));
  }

private:
  /// The windows of `padded`; with `ceil`, only those that start before the end of `x`.
  Tensor cut(Tensor padded, Tensor x) const {
    Tensor all = slide(padded, window, strides, dilations);
    for (int64_t axis = -std::ssize(window); ceil && axis < 0; ++axis) {
      Size stride = strides.end()[axis];
      Size starts = (x.getSize(axis) + (stride - 1 + low.end()[axis])) / stride;
      all = sliceAxis(all, axis, 0, min(all.getSize(axis), starts));
    }
    return all;
  }

  ShapeRef window, strides, dilations, low, high;
  Shape overhang;
  bool ceil;
};

} // namespace

/// Row-major places in `x`, renumbered so that the first spatial axis varies fastest.
static Tensor toColumnMajor(Tensor places, Tensor x) {
  Builder &emit = x.getBuilder();
  Tensor area = emit.fromSize(countAlong(x, Axes::startingAt(2)), places.getElementType());
  Tensor image = places / area;
  for (int64_t axis = x.getRank() - 1; axis >= 2; --axis) {
    Tensor size = emit.fromSize(x.getSize(axis), places.getElementType());
    Tensor coordinate = places % size;
    image = image * size + coordinate;
    places = places / size;
  }
  return image;
}

static Expansion expandMaxPool(MaxPoolOp op, Emitter &emit) {
  Windows windows(op);
  Axes axes = windows.getAxes();
  Tensor x = emit.tensor(op.getInput());
  Tensor elements = windows.of(x, -infinity); // For integers, that saturates.
  Tensor largest = reduceMax(elements, axes);
  if (!op.getIndices())
    return dropAxes(largest, axes);

  // Places within one image, which all share.
  Sizes image = x.getSizes();
  image[0] = image[1] = 1;
  Size area = product(image);
  mlir::Type counter = getCounterType(emit, area + 1), i64 = emit.getOpBuilder().getI64Type();
  int64_t nowhere = llvm::maxIntN(counter.getIntOrFloatBitWidth());
  Tensor places = windows.of(reshape(emit.iota(counter, area, 0), image), nowhere);
  Tensor first = windows.takeLeast(
      [&](auto at) { return select(holds(at(elements), largest), at(places), nowhere); });
  Sizes images(first.getRank(), 1);
  llvm::copy(llvm::ArrayRef(x.getSizes()).take_front(2), images.begin());
  Tensor starts = reshape(emit.iota(i64, product(images), 0), images) * emit.fromSize(area, i64);
  Tensor index = starts + cast(first, i64);
  index = op.getColumnMajor() ? toColumnMajor(index, x) : index;
  return {dropAxes(largest, axes), dropAxes(select(equal(first, nowhere), -1, index), axes)};
}

static Expansion expandAveragePool(AveragePoolOp op, Emitter &emit) {
  Windows windows(op);
  Tensor x = emit.widen(op.getInput());
  if (isHalf(x)) {
    Tensor mean = dropAxes(average(windows.of(x, 0), windows.getAxes()), windows.getAxes());
    Tensor count = windows.count(cast(x, emit.getOpBuilder().getF32Type()), op.getCountPadding());
    return mean * cast(mlir::computeProduct(op.getWindow()) / count, x.getElementType());
  }
  Tensor sum = dropAxes(reduceSum(windows.of(x, 0), windows.getAxes()), windows.getAxes());
  return emit.narrow(sum / windows.count(x, op.getCountPadding()));
}

// Along one axis after another, each element adds up its shares of the windows that cover it.
static Expansion expandAveragePoolGrad(AveragePoolGradOp op, Emitter &emit) {
  Windows windows(op);
  auto [dy, x] = promoteOperands<2>(op, emit);
  Sizes pooled =
      dropAxes(reduceSum(windows.of(x, 0), windows.getAxes()), windows.getAxes()).getSizes();
  Tensor shares = exactly(pooled, dy);
  shares = shares / windows.count(x, op.getCountPadding());
  for (int64_t axis = x.getRank() - 1; axis >= 2; --axis) {
    AxisWindows along{pooled[axis], op.getWindow()[axis - 2], op.getStrides()[axis - 2],
                      op.getDilations()[axis - 2], op.getLow()[axis - 2]};
    Covering covering = findCovering(emit, along, x.getSize(axis));
    shares = combineTaps(Combiner::Sum, shares, axis,
                         {select(covering.exists, covering.position, -1), {}});
  }
  return emit.narrow(shares);
}

template <Form form>
static Expansion expandLpPool(LpPoolOp op, Emitter &emit) {
  Windows windows(op);
  Tensor norm =
      lpNorm(windows.of(emit.widen(op.getInput()), 0), windows.getAxes(), op.getP(), form);
  return emit.narrow(dropAxes(norm, windows.getAxes()));
}

void gk::addPoolExpanders(ExpanderRegistry &registry) {
  registry.add("windows", expandMaxPool);
  registry.add("windows", expandAveragePool);
  registry.add("axes", expandAveragePoolGrad);
  registry.add("wide-range", expandLpPool<Form::Careful>);
  registry.add("windows", unlessHalf(asLastResort(expandLpPool<Form::Plain>)));
}

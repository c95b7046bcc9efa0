// Pooling, one window at a time.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/PoolOps.h"

namespace gk::interpreter {
namespace {
struct Window {
  /// The offsets of its elements in the input, and their values as a vector.
  Ints offsets;
  Dense elements;
  /// How many of its indices lie within the padded input.
  int64_t paddedCount = 0;
};
} // namespace

template <typename Op>
static Ints getPooledShape(Op op, const Dense &x) {
  Ints shape(x.shape().take_front(2));
  for (auto [size, window, stride, dilation, low, high] :
       llvm::zip_equal(x.shape().drop_front(2), op.getWindow(), op.getStrides(), op.getDilations(),
                       op.getLow(), op.getHigh())) {
    int64_t &count = shape.emplace_back(0), end = size + high + (op.getCeil() ? stride - 1 : 0);
    for (int64_t start = -low; start + (window - 1) * dilation < end; start += stride)
      count += !op.getCeil() || start < size ? 1 : 0;
  }
  return shape;
}

template <typename Op>
static Window getWindow(Op op, const Dense &x, IntsRef position) {
  Window window;
  forEachIndex(op.getWindow(), [&](IntsRef within) {
    Ints index(position.take_front(2));
    bool isInPadded = true;
    for (auto [size, p, k, stride, dilation, low, high] :
         llvm::zip_equal(x.shape().drop_front(2), position.drop_front(2), within, op.getStrides(),
                         op.getDilations(), op.getLow(), op.getHigh()))
      isInPadded &= index.emplace_back(p * stride + k * dilation - low) < size + high;
    window.paddedCount += isInPadded ? 1 : 0;
    if (int64_t offset = offsetIn(x.shape(), index); offset >= 0)
      window.offsets.push_back(offset);
  });
  window.elements =
      pick(x, std::ssize(window.offsets), [&](IntsRef at) { return window.offsets[at[0]]; });
  return window;
}

/// Applies `summarise`, which gives a vector of one element, to every window.
template <typename Op>
static Dense pool(Op op, const Frame &in, llvm::function_ref<Dense(const Window &)> summarise) {
  Dense x = in[op.getInput()];
  Ints shape = getPooledShape(op, x);
  llvm::SmallVector<Dense> results;
  forEachIndex(shape, [&](IntsRef at) { results.push_back(summarise(getWindow(op, x, at))); });
  return results.empty() ? Dense(x.kind(), shape) : concat(results, 0).reshape(shape);
}

/// The place of the window's first largest element, or of its first NaN.
static int64_t locateMaximum(MaxPoolOp op, const Dense &x, const Window &window) {
  if (window.offsets.empty())
    return -1;
  const Dense &all = window.elements;
  Ints wins = toInts(compare(Comparison::Eq, all, reduce(Combiner::Max, all, 0)) +
                     compare(Comparison::Ne, all, all));
  int64_t offset = window.offsets[llvm::find(wins, 1) - wins.begin()];
  if (!op.getColumnMajor())
    return offset;
  Ints shape(x.shape()), index;
  for (auto [size, stride] : llvm::zip_equal(shape, x.strides()))
    index.push_back(offset / stride % size);
  std::reverse(shape.begin() + 2, shape.end());
  std::reverse(index.begin() + 2, index.end());
  return offsetIn(shape, index);
}

static Results evaluateMaxPool(MaxPoolOp op, const Frame &in) {
  Results results{pool(op, in, [&](const Window &window) {
    return reduce(Combiner::Max, window.elements, 0, mlir::getElementTypeOrSelf(op.getInput()));
  })};
  if (op.getIndices())
    results.push_back(pool(op, in, [&](const Window &window) {
      return flatten(locateMaximum(op, in[op.getInput()], window));
    }));
  return results;
}

static Dense evaluateAveragePoolGrad(AveragePoolGradOp op, const Frame &in) {
  Dense dy = in[op.getDy()], x = in[op.getInput()], dx(Kind::Real, x.shape());
  for (auto [size, other] : llvm::zip_equal(getPooledShape(op, x), dy.shape()))
    sameSize(size, other);
  forEachIndex(dy.shape(), [&](IntsRef at) {
    Window window = getWindow(op, x, at);
    int64_t count = op.getCountPadding() ? window.paddedCount : window.elements.count();
    for (int64_t offset : window.offsets)
      dx.data<double>()[offset] += dy.data<double>()[offsetIn(dy.shape(), at)] / count;
  });
  return dx;
}

void definePools(Definitions &ops) {
  ops.add(evaluateMaxPool);
  ops.add(evaluateAveragePoolGrad);
  ops.add([](AveragePoolOp op, const Frame &in) {
    return pool(op, in, [&](const Window &window) {
      return sum(window.elements, 0) /
             (op.getCountPadding() ? window.paddedCount : window.elements.count());
    });
  });
  ops.add([](LpPoolOp op, const Frame &in) {
    return pool(op, in,
                [&](const Window &window) { return lpNorm(window.elements, 0, op.getP()); });
  });
}

} // namespace gk::interpreter

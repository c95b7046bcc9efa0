// Expanders for signal processing. The Fourier transform is a few matrix products.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/SignalOps.h"

#include <numbers>

using namespace gk;
using mlir::Type;

namespace {
/// Complex numbers, as two real tensors. A null imaginary part is 0.
struct Phasor {
  Tensor re, im;

  Phasor apply(llvm::function_ref<Tensor(Tensor)> linear) const {
    return {linear(re), im ? linear(im) : im};
  }
  Phasor conjugate() const { return {re, im ? -im : im}; }
};
} // namespace

/// The product of `x` and the complex `w`, given that of their parts.
static Phasor multiplyParts(Phasor x, Phasor w, llvm::function_ref<Tensor(Tensor, Tensor)> times) {
  Phasor y{times(x.re, w.re), times(x.re, w.im)};
  if (!x.im)
    return y;
  return {y.re - times(x.im, w.im), y.im + times(x.im, w.re)};
}

static Phasor operator*(Phasor x, Phasor w) {
  return multiplyParts(x, w, [](Tensor a, Tensor b) { return a * b; });
}

/// exp(-2 pi i steps / period). Whole quarter turns are taken out in integers, so the angle's error
/// does not grow with the steps, and they give exact zeros.
static Phasor turn(Tensor steps, Size period, Type real) {
  Builder &emit = steps.getBuilder();
  Tensor whole = emit.fromSize(period, steps.getElementType());
  Tensor quarters = steps % whole * 4;
  Tensor nearest = (quarters + (whole >> 1)) / whole;
  Tensor rest = cast(quarters - nearest * whole, real);
  Tensor angle = rest / cast(whole, real) * (std::numbers::pi / 2);
  Tensor c = cos(angle), s = sin(angle), isOdd = equal(nearest & 1, 1);
  Tensor sign = cast(1 - (nearest & 2), real);
  return {select(isOdd, -s, c) * sign, -select(isOdd, c, s) * sign};
}

static Tensor countUp(Builder &emit, llvm::ArrayRef<Size> sizes, int64_t axis) {
  return emit.iota(emit.getOpBuilder().getI64Type(), sizes, axis);
}

/// The matrix of exp(-2 pi i j k / period).
static Phasor getTwiddles(Builder &emit, Size rows, Size columns, Size period, Type real) {
  Tensor j = countUp(emit, {rows, 1}, 0);
  return turn(j * countUp(emit, {columns}, 0), period, real);
}

static Expansion expandCosineWindow(CosineWindowOp op, Emitter &emit) {
  Tensor a = promote(op, op.getCoefficients(), emit);
  Size size = op.getSize() ? Size(*op.getSize()) : Size(emit, op.getDynamicSize());
  Size period = op.getPeriodic() ? size : size - 1;
  Tensor cosines = getTwiddles(emit, size, a.getSize(0), period, a.getElementType()).re;
  return emit.narrow(reshape(reduceSum(cosines * a, Axes::only(1)), {size}));
}

static Expansion expandMelWeights(MelWeightsOp op, Emitter &emit) {
  auto [low, high] = promoteOperands<2>(op, emit);
  Type real = low.getElementType();
  Tensor first = log1p(low / 700);
  Tensor step = (log1p(high / 700) - first) / (op.getBands() + 2);
  Tensor hertz = 700 * expm1(emit.iota(real, {op.getBands() + 2}, 0) * step + first);
  Tensor rows = floor(hertz * (op.getLength() + 1) / op.getRate());
  auto edge = [&](int64_t which) { return sliceAxis(rows, 0, which, op.getBands()); };
  Tensor left = edge(0), peak = edge(1), right = edge(2);
  Tensor row = emit.iota(real, {op.getLength() / 2 + 1, 1}, 0);
  Tensor foot = select(row < peak, left, right);
  Tensor climbed = row - foot;
  Tensor height = climbed / (peak - foot);
  Tensor isInside = row > left;
  height = select(isInside & (row < right), height, 0);
  return emit.narrow(select(equal(row, peak), 1, height));
}

/// The rows of `x`, cut or padded with zeros to `length`.
static Phasor resizeRows(Phasor x, Size length) {
  return x.apply([&](Tensor part) {
    Size size = part.getSize(1);
    if (size.isKnownToEqual(length))
      return part;
    if (!size.isStatic() || !length.isStatic())
      return gather(part, countUp(part.getBuilder(), {length}, 0), 1);
    return sliceAxis(padAxis(part, 1, 0, max(length - size, 0).getStatic()), 1, 0, length);
  });
}

/// The transform of each row of `x`, whose length is the product of `factors`. Cooley and Tukey's
/// step sees a row as a matrix, transforms its columns, turns each element, and transforms its
/// rows.
static Phasor transformInSteps(Phasor x, llvm::ArrayRef<Size> factors) {
  Builder &emit = x.re.getBuilder();
  Type real = x.re.getElementType();
  Size a = factors.front(), b = product(factors.drop_front()), rows = x.re.getSize(0);
  Phasor matrix = getTwiddles(emit, a, a, a, real);
  if (factors.size() == 1)
    return multiplyParts(x, matrix, [](Tensor part, Tensor w) { return matmul(part, w); });
  x = x.apply([&](Tensor part) { return reshape(part, {rows, a, b}); });
  x = multiplyParts(x, matrix, [](Tensor part, Tensor w) { return matmul(w, part); });
  x = (x * getTwiddles(emit, a, b, a * b, real)).apply([](Tensor part) {
    return joinAxes(part, 0, 2);
  });
  return transformInSteps(x, factors.drop_front()).apply([&](Tensor part) {
    return joinAxes(swapAxes(reshape(part, {rows, a, b}), 1, 2), 1, 3);
  });
}

/// Bluestein's transform of any length N. Since 2 k n = k^2 + n^2 - (k - n)^2, it is a convolution
/// with a chirp, which transforms of a convenient length, at least 2 N - 1, compute.
static Phasor transformByChirp(Phasor x) {
  Builder &emit = x.re.getBuilder();
  Type real = x.re.getElementType();
  Size length = x.re.getSize(1);
  constexpr int64_t radix = 32;
  Sizes factors{radix, radix, length / (radix * radix / 2) + 1};
  Size padded = product(factors);
  auto chirpAt = [&](Tensor n) { return turn(n * n, 2 * length, real); };

  Phasor chirp = chirpAt(countUp(emit, {length}, 0));
  Tensor place = countUp(emit, {1, padded}, 1),
         whole = emit.fromSize(padded, place.getElementType());
  Phasor filter = transformInSteps(chirpAt(min(place, whole - place)).conjugate(), factors);
  filter = filter.apply([&](Tensor part) { return part / cast(whole, real); });
  Phasor spectrum = transformInSteps(resizeRows(x * chirp, padded), factors) * filter;
  Phasor y = transformInSteps(spectrum.conjugate(), factors).conjugate();
  return y.apply([&](Tensor part) { return sliceAxis(part, 1, 0, length); }) * chirp;
}

/// At most five factors of `length` that suit a matrix product, or none.
static Sizes findRadices(Size length) {
  constexpr int64_t maxRadix = 64, maxUnsplit = 128, maxPrime = 512;
  if (!length.isStatic())
    return {};
  Sizes factors;
  int64_t rest = length.getStatic();
  for (int64_t radix = maxRadix; radix > 1 && rest > maxUnsplit && factors.size() < 4;) {
    if (rest % radix != 0 || radix * radix > rest) {
      --radix;
      continue;
    }
    factors.push_back(radix);
    rest /= radix;
  }
  factors.push_back(rest);
  return rest <= maxPrime ? factors : Sizes();
}

static Phasor transformRows(Phasor x) {
  Sizes factors = findRadices(x.re.getSize(1));
  return factors.empty() ? transformByChirp(x) : transformInSteps(x, factors);
}

/// How many numbers of the whole spectrum each of a one-sided spectrum stands for: 1, 2 or none.
static Tensor countMirrors(Builder &emit, Size length, Type real) {
  Tensor twice = countUp(emit, {length}, 0) * 2,
         whole = emit.fromSize(length, twice.getElementType());
  Tensor isMirrored = twice > 0;
  isMirrored = isMirrored & (twice < whole);
  Tensor count = cast(twice <= whole, real);
  return count + cast(isMirrored, real);
}

// The inverse is the conjugate of the transform of the conjugate.
static Expansion expandDft(DftOp op, Emitter &emit) {
  Tensor input = promote(op, op.getInput(), emit);
  Type real = input.getElementType();
  int64_t axis = Axes::only(op.getAxis()).resolve(input).front(), last = input.getRank() - 2;
  input = swapAxes(input, axis, last);
  Sizes sizes = input.getSizes();
  if (!sizes.back().isStatic()) {
    int64_t parts = op.getOnesided() && !op.getInverse() ? 1 : 2;
    sizes.back() = emit.sameSize(sizes.back(), max(min(sizes.back(), parts), 1));
    // An imaginary part that is not there reads as 0.
    input = gather(reshape(input, sizes), countUp(emit, {parts}, 0), -1);
  }
  auto getPart = [&](int64_t part) {
    return joinAxes(dropAxes(sliceAxis(input, -1, part, 1), Axes::only(-1)), 0, last);
  };
  Phasor x{getPart(0), input.getShape().back() == 2 ? getPart(1) : Tensor()};

  bool takesHalf = op.getOnesided() && op.getInverse();
  Size length = op.getDynamicLength() ? Size(emit, op.getDynamicLength())
                : op.getLength()      ? *op.getLength()
                : takesHalf           ? 2 * max(sizes[last] - 1, 0)
                                      : sizes[last];
  if (takesHalf) {
    Tensor weight = countMirrors(emit, length, real);
    x = resizeRows(resizeRows(x, length / 2 + 1), length).apply([&](Tensor part) {
      return part * weight;
    });
  }
  x = resizeRows(x, length);
  Phasor y = op.getInverse() ? transformRows(x.conjugate()).conjugate() : transformRows(x);
  if (op.getInverse())
    y = y.apply([&](Tensor part) { return part / emit.fromSize(length, real); });
  else if (op.getOnesided())
    y = resizeRows(y, length / 2 + 1);

  sizes[last] = y.re.getSize(1);
  sizes.back() = 1;
  y = y.apply([&](Tensor part) { return reshape(part, sizes); });
  return emit.narrow(swapAxes(takesHalf ? y.re : concat({y.re, y.im}, -1), axis, last));
}

void gk::addSignalExpanders(ExpanderRegistry &registry) {
  registry.add("cosines", expandCosineWindow);
  registry.add("triangles", expandMelWeights);
  registry.add("matmul", expandDft);
}

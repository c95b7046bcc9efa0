// Formulas that the expanders of several families share.

#include "Formulas.h"

#include <numbers>

using namespace gk;
using llvm::ArrayRef;

mlir::Type gk::getComputeType(mlir::Operation *op, Emitter &emit) {
  llvm::SmallVector<mlir::Type> floats;
  for (mlir::Value operand : op->getOperands())
    if (mlir::Type element = mlir::getElementTypeOrSelf(operand); element.isFloat())
      floats.push_back(element);
  if (emit.computesNarrow() && !floats.empty() && llvm::all_equal(floats))
    return floats.front();
  mlir::Type f64 = emit.getOpBuilder().getF64Type();
  return llvm::is_contained(floats, f64) ? f64 : emit.getOpBuilder().getF32Type();
}

Tensor gk::promote(mlir::Operation *op, mlir::Value operand, Emitter &emit) {
  Tensor x = emit.tensor(operand);
  return x && x.getElementType().isFloat() ? cast(x, getComputeType(op, emit)) : x;
}

Tensor gk::getFactor(mlir::Operation *op, mlir::Value operand, Emitter &emit) {
  return getComputeType(op, emit).isF64() ? promote(op, operand, emit) : emit.tensor(operand);
}

Tensor gk::multiply(mlir::Operation *op, Emitter &emit, Tensor lhs, Tensor rhs) {
  if (!lhs.getElementType().isFloat())
    return matmul(lhs, rhs);
  mlir::Type wide = getComputeType(op, emit);
  if (lhs.getElementType() != rhs.getElementType()) {
    lhs = cast(lhs, wide);
    rhs = cast(rhs, wide);
  }
  return matmul(lhs, rhs, wide);
}

mlir::Type gk::getCounterType(Builder &builder, Size size) {
  bool isSmall = size.isStatic() && llvm::isInt<32>(size.getStatic());
  return builder.getOpBuilder().getIntegerType(isSmall ? 32 : 64);
}

/// The size of `axis`, and 1 for each later axis.
static Sizes getSizesAlong(Tensor x, int64_t axis) {
  Sizes sizes(axis < 0 ? -axis : x.getRank() - axis, 1);
  sizes.front() = x.getSize(axis);
  return sizes;
}

Tensor gk::indexAlong(Tensor x, int64_t axis, mlir::Type element) {
  return x.getBuilder().iota(element, getSizesAlong(x, axis), 0);
}

Tensor gk::toIndex(Tensor x) {
  if (x.getElementType().isUnsignedInteger(64))
    x = min(x, INT64_MAX);
  return cast(x, x.getBuilder().getOpBuilder().getI64Type());
}

Tensor gk::isWithin(Tensor index, Size size) {
  Tensor isBelow = index < index.getBuilder().fromSize(size, index.getElementType());
  return isBelow & (index >= 0);
}

Tensor gk::like(Tensor x, Tensor part) { return broadcastTo(part, x.getSizes()); }

Tensor gk::exactly(ArrayRef<Size> sizes, Tensor part) {
  // A reshape alone checks only the product of the sizes.
  Sizes checked = part.getSizes();
  for (auto [size, expected] : llvm::zip(checked, sizes))
    size = part.getBuilder().sameSize(expected, size);
  return reshape(part, checked);
}

Tensor gk::along(Tensor x, int64_t axis, Tensor vector) {
  Sizes sizes = getSizesAlong(x, axis);
  sizes.front() = x.getBuilder().sameSize(sizes.front(), vector.getSize(0));
  return reshape(vector, sizes);
}

Tensor gk::flatten(Tensor x) { return joinAxes(x, 0, x.getRank()); }

/// `x` with `parts` in place of the axes in [first, last).
static Tensor replaceAxes(Tensor x, int64_t first, int64_t last, ArrayRef<Size> parts) {
  // After a mistake, x is a placeholder of any rank.
  if (last > x.getRank())
    return x;
  Sizes sizes = x.getSizes();
  sizes.insert(sizes.erase(sizes.begin() + first, sizes.begin() + last), parts.begin(),
               parts.end());
  return reshape(x, sizes);
}

Tensor gk::joinAxes(Tensor x, int64_t first, int64_t last) {
  Size joined = countAlong(x, Axes::of(llvm::to_vector(llvm::seq(first, last))));
  return replaceAxes(x, first, last, joined);
}

Tensor gk::splitAxis(Tensor x, int64_t axis, ArrayRef<Size> parts) {
  return replaceAxes(x, axis, axis + 1, parts);
}

Tensor gk::isolateAxis(Tensor x, int64_t axis) {
  return reshape(x, {countAlong(x, Axes::before(axis)), x.getSize(axis),
                     countAlong(x, Axes::startingAt(axis + 1))});
}

Tensor gk::splitIntoBlocks(Tensor x, int64_t axis, int64_t block) {
  Size size = x.getSize(axis), count = (size + (block - 1)) / block, whole = count * block;
  Tensor padded = padAxis(x, axis, 0, size.isStatic() ? (whole - size).getStatic() : block - 1);
  return splitAxis(sliceAxis(padded, axis, 0, whole), axis, {count, block});
}

// An exclusive scan shifts its input, as taking each element out afterwards would cancel.
Tensor gk::accumulate(Combiner combiner, Tensor x, int64_t axis, bool exclusive, bool reverse) {
  axis = Axes::only(axis).resolve(x).front();
  Size size = x.getSize(axis);
  auto orient = [&](Tensor y) {
    return reverse ? sliceAxis(y, axis, max(size - 1, 0), size, -1) : y;
  };
  if (exclusive) {
    Shape low(x.getRank(), 0), high(low);
    (reverse ? high : low)[axis] = 1;
    x = sliceAxis(pad(x, combiner == Combiner::Sum ? 0 : 1, low, high), axis, reverse ? 1 : 0,
                  size);
  }
  return orient(scan(combiner, orient(x), axis));
}

Tensor gk::padAxis(Tensor x, int64_t axis, int64_t low, int64_t high) {
  Shape before(x.getRank(), 0), after(x.getRank(), 0);
  before[axis] = low;
  after[axis] = high;
  return pad(x, 0, before, after);
}

Tensor gk::padSpace(Tensor x, Operand padding, ShapeRef low, ShapeRef high) {
  Shape before{0, 0}, after{0, 0};
  llvm::append_range(before, low);
  llvm::append_range(after, high);
  return pad(x, padding, before, after);
}

Tensor gk::slide(Tensor x, ShapeRef window, ShapeRef strides, ShapeRef dilations) {
  Shape order{0, 1}, positions;
  for (auto [size, stride, dilation] : llvm::zip_equal(window, strides, dilations)) {
    int64_t axis = 2 + 2 * std::ssize(positions);
    x = windows(x, axis, size, stride, dilation);
    positions.push_back(axis);
    order.push_back(axis + 1);
  }
  order.append(positions);
  return transpose(x, order);
}

Tensor gk::clamp(Tensor x, Operand low, Operand high) { return min(max(x, low), high); }

Tensor gk::boundBelow(mlir::Operation *op, Tensor x) {
  return isPlain(op) ? x : max(x, -getLargest(x));
}

double gk::getLargest(Tensor x) {
  auto element = llvm::cast<mlir::FloatType>(x.getElementType());
  return llvm::APFloat::getLargest(element.getFloatSemantics()).convertToDouble();
}

Tensor gk::holds(Tensor x, Tensor extremum) {
  Tensor matches = equal(x, extremum);
  return x.getElementType().isFloat() ? matches | notEqual(x, x) : matches;
}

// The least or greatest index that holds the value: any order of lanes and threads agrees on it.
Extremum gk::findExtremum(Tensor x, Combiner combiner, int64_t axis, bool last) {
  Builder &emit = x.getBuilder();
  Axes axes = Axes::only(axis);
  Tensor value = reduce(combiner, x, axes);
  Tensor isExtreme = holds(x, value);
  Size size = x.getSize(axis);
  Tensor places = indexAlong(x, axis, getCounterType(emit, size));
  // The outer max and min matter only on an empty axis.
  if (last)
    return {max(reduceMax(select(isExtreme, places, 0), axes), 0), value};
  Tensor end = emit.fromSize(max(size - 1, 0), places.getElementType());
  return {min(reduceMin(select(isExtreme, places, end), axes), end), value};
}

// No power of an f32 overflows or vanishes if it is a square in f64, or if its base is at most 1
// and the largest base is 1.
Tensor gk::lpNorm(Tensor x, const Axes &axes, double p, Form form) {
  if (p == 1)
    return reduceSum(abs(x), axes);
  if (form == Form::Plain)
    return p == 2 ? sqrt(reduceSum(x * x, axes)) : pow(reduceSum(pow(abs(x), p), axes), 1 / p);
  mlir::Type element = x.getElementType(), f64 = x.getBuilder().getOpBuilder().getF64Type();
  if (p == 2 && element.isF32())
    return cast(lpNorm(cast(x, f64), axes, p, Form::Plain), element);
  Tensor scale = clamp(reduceMax(abs(x), axes), 4 / getLargest(x), getLargest(x));
  return scale * lpNorm(x / scale, axes, p, Form::Plain);
}

// The ones are counted apart, or the sum would round the small weights away before the logarithm.
Total gk::addWeights(Tensor weights, const Axes &axes, Form form) {
  if (form == Form::Plain) {
    Tensor sum = reduceSum(weights, axes);
    return {sum, log(sum)};
  }
  Tensor isOne = equal(weights, 1);
  Tensor ones = reduceSum(cast(isOne, weights.getElementType()), axes);
  Tensor rest = reduceSum(select(isOne, 0, weights), axes);
  Tensor sum = ones + rest;
  return {sum, log1p(ones - 1 + rest)};
}

// In f16, blocks of 16 are added at a time, each term scaled down first by a power of two. One
// scale for all of a long row would push its terms below the normal numbers.
Tensor gk::average(Tensor x, const Axes &axes) {
  constexpr int64_t block = 16;
  if (!isHalf(x))
    return reduceMean(x, axes);
  for (int64_t axis : axes.resolve(x)) {
    Sizes sizes = x.getSizes();
    Size size = std::exchange(sizes[axis], 1);
    if (!size.isStatic() || size.getStatic() == 0) {
      x = reduceSum(x / x.getBuilder().fromSize(size, x.getElementType()), Axes::only(axis));
      continue;
    }
    x = joinAxes(swapAxes(isolateAxis(x, axis), 1, 2), 0, 2);
    double shortfall = 1;
    for (int64_t length = size.getStatic(); length > 1; length = x.getShape()[1]) {
      int64_t terms = std::min(length, block);
      auto scale = static_cast<double>(llvm::PowerOf2Ceil(terms));
      Tensor blocks = splitIntoBlocks(x * (1 / scale), 1, terms);
      x = dropAxes(reduceSum(blocks, Axes::only(2)), Axes::only(2));
      shortfall *= scale;
    }
    x = reshape(x * (shortfall / static_cast<double>(size.getStatic())), sizes);
  }
  return x;
}

// The corrected two-pass algorithm. Centring first avoids the cancellation in
// mean(x^2) - mean(x)^2, and the second pass also finds what rounding the first mean lost.
Moments gk::getMoments(Tensor x, const Axes &axes) {
  Tensor rough = reduceMean(x, axes);
  Tensor offset = x - rough;
  Tensor residue = reduceMean(offset, axes);
  Tensor spread = reduceMean(offset * offset, axes);
  // An infinite mean leaves a residue of NaN.
  Tensor mean = rough + select(equal(residue, residue), residue, 0);
  return {offset - residue, mean, max(spread - residue * residue, 0)};
}

Tensor gk::blend(Tensor beta, Tensor old, Tensor rest, Tensor sample) {
  Tensor kept = beta * old;
  return kept + rest * sample;
}

Tensor gk::floorMod(Tensor x, Tensor divisor) {
  Tensor rest = x % divisor;
  Tensor hasNegative = min(rest, divisor) < 0;
  Tensor signsDiffer = hasNegative & (max(rest, divisor) > 0);
  return select(signsDiffer, rest + divisor, rest);
}

// Nothing cancels, and e^-x overflows only where the result is below the normal numbers.
Tensor gk::sigmoid(Tensor x) { return 1 / (1 + exp(-x)); }

Tensor gk::softplusExcess(Tensor x) { return log1p(exp(-abs(x))); }

// 1 + erf would cancel for negative x.
Tensor gk::normalCdf(Tensor x) { return erfc(x * (-std::numbers::sqrt2 / 2)) * 0.5; }

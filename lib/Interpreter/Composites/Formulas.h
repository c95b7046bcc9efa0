// The formulas that several families of composites share, in forms that keep their precision.

#ifndef GK_LIB_INTERPRETER_COMPOSITES_FORMULAS_H
#define GK_LIB_INTERPRETER_COMPOSITES_FORMULAS_H

#include "../Definitions.h"

#include <cmath>
#include <numbers>

namespace gk::interpreter {

inline double sigmoid(double x) {
  return x >= 0 ? 1 / (1 + std::exp(-x)) : std::exp(x) / (1 + std::exp(x));
}

/// x times a factor that decays faster than x grows, so that 0 wins over an infinity.
inline double gate(double x, double factor) {
  return std::isinf(x) && factor == 0 ? std::copysign(1, x) * factor : x * factor;
}

inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

// The approximate GeLU is x (1 + tanh u) / 2, which is x sigmoid(2 u), with u = c (x + k x^3).
constexpr double geluC = std::numbers::sqrt2 * std::numbers::inv_sqrtpi, geluK = 0.044715;
inline double geluExponent(double x) { return 2 * geluC * (x + geluK * x * x * x); }
inline double normalCdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

inline Dense softmax(const Dense &x, IntsRef axes) {
  Dense weights = exp(x - reduce(Combiner::Max, x, axes));
  return weights / sum(weights, axes);
}

/// log(sum(e^s)). Small terms count even beside an s of 0.
inline Dense logOfSum(const Dense &shifted, IntsRef axes) {
  Dense isZero = compare(Comparison::Eq, shifted, 0);
  Dense excess = sum(select(isZero, 0.0, exp(shifted)), axes) + (sum(isZero, axes) - 1);
  return map([](double a) { return std::log1p(a); }, excess);
}

inline Dense logSoftmax(const Dense &x, IntsRef axes) {
  Dense shifted = x - reduce(Combiner::Max, x, axes);
  return shifted - logOfSum(shifted, axes);
}

/// `axis`, in [-rank, rank], and the axes after it.
inline Ints axesFrom(const Dense &x, int64_t axis) { return axesBetween(x.axis(axis), x.rank()); }

/// A vector with an element for each index along an axis of `x`, shaped to broadcast with `x`.
inline Dense alongAxis(const Dense &vector, const Dense &x, int64_t axis) {
  Ints shape(x.rank(), 1);
  shape[x.axis(axis)] = sameSize(x.size(axis), vector.size(0));
  return vector.reshape(shape);
}

inline Dense lpNorm(const Dense &x, IntsRef axes, double p) {
  Dense size = map([](double a) { return std::abs(a); }, x);
  // A power of two near the largest, by which dividing is exact.
  Dense unit = map([](double a) { return std::isnormal(a) ? std::exp2(std::logb(a)) : 1.0; },
                   reduce(Combiner::Max, size, axes));
  Dense powers = map([&](double a) { return std::pow(a, p); }, size / unit);
  return unit * map([&](double total) { return std::pow(total, 1 / p); }, sum(powers, axes));
}

struct Statistics {
  Statistics(const Dense &x, IntsRef axes, double epsilon) : average(mean(x, axes)) {
    // For f64 operands, the rounding of the mean is as large as their own.
    Dense centred = x - average;
    centred = centred - mean(centred, axes);
    variance = mean(centred * centred, axes);
    rstd = 1 / sqrt(variance + epsilon);
    normalised = centred * rstd;
  }

  Dense average, variance, rstd, normalised;
};

/// The row-major offset of `index` in `shape`, or -1 if it lies outside.
inline int64_t offsetIn(IntsRef shape, IntsRef index) {
  int64_t offset = 0;
  for (auto [size, at] : llvm::zip_equal(shape, index)) {
    if (at < 0 || at >= size)
      return -1;
    offset = offset * size + at;
  }
  return offset;
}

inline Dense flatten(const Dense &x) { return x.reshape(x.count()); }

/// The running totals along the op's axis. Exclusive ones start from `Identity`.
template <typename Op, Combiner How, int Identity>
Dense evaluateRunningTotal(Op op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t axis = x.axis(op.getAxis()), size = x.size(axis), step = op.getReverse() ? -1 : 1;
  auto orient = [&](const Dense &y) { return slice(y, axis, step < 0 ? size - 1 : 0, size, step); };
  Dense terms = orient(x);
  if (op.getExclusive())
    terms = concat({Dense(x.kind(), x.shapeWith(axis, 1)) + Identity, terms}, axis);
  return orient(slice(scan(How, terms, axis), axis, 0, size));
}

} // namespace gk::interpreter

#endif // GK_LIB_INTERPRETER_COMPOSITES_FORMULAS_H

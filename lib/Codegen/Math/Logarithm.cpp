// Logarithms: log x = log(1 + f) - n ln 2, where 1 + f = x * 2^n lies in [3/4, 3/2).

#include "Coefficients.h"
#include "Functions.h"

#include <cmath>
#include <numbers>

namespace gk::vec {
namespace {
struct Reduced {
  Vec f, n;
};
} // namespace

/// The n of a normal positive x, in the place of the exponent field.
static Vec exponentStep(const Vec &x) {
  Vec justBelowLimit = bits(splat(x, 1.5)) - 1;
  return (justBelowLimit - bits(x)) & -(int64_t{1} << x.mantissaBits());
}

static Vec applyStep(const Vec &x, const Vec &step) { return fromBits(bits(x) + step); }

static Vec stepToFloat(const Vec &step) {
  return toFloat(resizeInteger(step >> step.mantissaBits(), 32), step.width());
}

/// For a finite positive x.
static Reduced reduce(const Vec &x) {
  Vec isDenormal = x < std::ldexp(1, 1 - x.exponentBias());
  Vec normal = select(isDenormal, x * std::ldexp(1, x.mantissaBits()), x);
  Vec step = exponentStep(normal);
  Vec boost = select(isDenormal, splat(x, x.mantissaBits()), 0);
  return {applyStep(normal, step) - 1, stepToFloat(step) + boost};
}

static Vec assemble(const Reduced &x) {
  return mulAdd(x.n, -std::numbers::ln2, x.f * fitted::log1p(x.f));
}

/// `y`, or the logarithm of an x that is not finite and positive.
static Vec withSpecialCases(const Vec &y, const Vec &x) {
  Vec result = select(x == infinity, x, y);
  result = select(x == 0, -infinity, result);
  // All bits set is a NaN.
  Vec isInvalid = resizeInteger(~(x >= 0), x.width());
  return fromBits(bits(result) | isInvalid);
}

// On AVX-512, n is infinite or NaN exactly where the result is.
Vec log(const Vec &x) {
  if (!avx512::handles(x))
    return withSpecialCases(assemble(reduce(x)), x);
  Vec mantissa = avx512::mantissa(x);
  Vec remaining = avx512::exponent(mantissa);
  return assemble({mantissa - 1, remaining - avx512::exponent(x)});
}

// The rounded 1 + x only chooses n; f = x * 2^n - (1 - 2^n) keeps all the bits of x.
Vec log1p(const Vec &x) {
  Vec sum = x + 1;
  if (avx512::handles(x)) {
    Vec remaining = avx512::exponent(avx512::mantissa(sum));
    Vec n = remaining - avx512::exponent(sum);
    Vec power = avx512::scale(splat(x, 1), n);
    Vec f = mulAdd(x, power, -(1 - power));
    // An infinite n makes f a NaN, which must not reach the result.
    return assemble({select(f < 1, f, 1), n});
  }
  Vec step = exponentStep(sum);
  // 2^n itself may be denormal.
  Vec offset = mulAdd(applyStep(splat(x, 4), step), -0.25, 1);
  return withSpecialCases(assemble({applyStep(x, step) - offset, stepToFloat(step)}), sum);
}

// log(1 + f) = 2 atanh s = 2 (s + s^3 (1/3 + s^2 tail(s^2))), where s = f / (2 + f).
DoubleWord preciseLog(const Vec &x) {
  auto [f, n] = reduce(x);
  DoubleWord divisor = exactSum(splat(x, 2), f);
  Vec quotient = f / divisor.high;
  DoubleWord product = exactProduct(quotient, divisor.high);
  Vec residue = mulAdd(-quotient, divisor.low, f - product.high - product.low);
  DoubleWord s{quotient, residue / divisor.high};

  constexpr double third = 1.0 / 3, restOfThird = 0x1p-54 / 3;
  DoubleWord square = s * s;
  Vec tail = square.high * horner(fitted::atanhTail64, square.high);
  DoubleWord series = exactSum(splat(x, third), tail);
  series.low = series.low + restOfThird;
  DoubleWord atanh = s + s * square * series;

  DoubleWord whole{n * -fitted::ln2Parts64[0], n * -fitted::ln2Parts64[1]};
  DoubleWord sum = whole + DoubleWord{atanh.high * 2, atanh.low * 2};
  auto [high, low] = exactSum(sum.high, sum.low);
  return {withSpecialCases(high, x), low};
}

} // namespace gk::vec

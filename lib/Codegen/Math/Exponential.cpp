// The exponential, and the functions built on it.

#include "Coefficients.h"
#include "Functions.h"

#include <cmath>
#include <numbers>

using std::numbers::log2e;

namespace gk::vec {

/// x - n * multiple * ln 2, without the rounding error of the product.
static Vec subtractLn2(const Vec &x, const Vec &n, double multiple = 1) {
  llvm::ArrayRef<double> parts = fitted::ln2Parts.coefficients(x);
  return mulAdd(n, -multiple * parts[1], mulAdd(n, -multiple * parts[0], x));
}

/// The float whose exponent field is the integer that `roundingShift` left in `shifted`.
static Vec withExponentField(const Vec &shifted) {
  return fromBits(bits(shifted) << shifted.mantissaBits());
}

// e^x = 2^floor(n) * 2^frac(n) * e^r, where n is a multiple of 1/32. A huge x needs no clamp: its r
// is garbage, but the parabola is positive everywhere, so scaling overflows as it should.
static Vec expByTable(const Vec &x, const std::optional<Vec> &tail) {
  double shift = roundingShift(x) / avx512::tableSize;
  Vec shifted = mulAdd(x, log2e, shift);
  Vec n = shifted - shift;
  Vec r = subtractLn2(x, n);
  if (tail)
    r = r + *tail;
  Vec power = avx512::lookUp(fitted::powersOfTwo, bits(shifted));
  Vec slope = horner(llvm::ArrayRef(fitted::expNear32).drop_front(), r);
  Vec y = avx512::scale(mulAdd(power * r, slope, power), n);
  // This becomes the mask of the scaling, which spares those lanes a slow underflow.
  return select(x < -104, 0, y);
}

// e^x = e^r * 2^n * 2^n, whose two steps reach both denormals and overflow. The factor is biased to
// be exactly 0 where the result is, so that no lane takes a slow underflow to get there.
Vec exp(const Vec &x, const std::optional<Vec> &tail) {
  if (avx512::handles(x))
    return expByTable(x, tail);
  int vanishesAt = x.pick(-76, -538);
  Vec clamped = atMost(atLeast(x, x.pick(-105, -746)), x.pick(89, 710));
  double shift = roundingShift(x) - vanishesAt;
  Vec shifted = mulAdd(clamped, log2e / 2, shift);
  Vec r = subtractLn2(clamped, shifted - shift, 2);
  if (tail)
    r = r + *tail;
  Vec factor = withExponentField(shifted);
  double unbias = std::ldexp(1, 2 * (x.exponentBias() + vanishesAt));
  return horner(fitted::exp.coefficients(x), r, unbias) * factor * factor;
}

/// (e^x - 1) * 2^scale = 2^(n + scale) * (e^r - 1) + (2^(n + scale) - 2^scale), for an x at which
/// that power of two is a normal number.
static Vec boundedExpm1(const Vec &x, int scale = 0) {
  double shift = roundingShift(x) + x.exponentBias() + scale;
  Vec shifted = mulAdd(x, log2e, shift);
  Vec r = subtractLn2(x, shifted - shift);
  Vec growth = mulAdd(r * fitted::expm1(r), r, r);
  Vec power = withExponentField(shifted);
  return mulAdd(power, growth, power - std::ldexp(1, scale));
}

// Working on half of the result keeps 2^n finite just below overflow.
Vec expm1(const Vec &x) {
  Vec y = boundedExpm1(atMost(atLeast(x, -40), x.pick(89, 710)), -1) * 2;
  return select(abs(x) < 0x1p-60, x, y);
}

// tanh x = (e^2x - 1) / (e^2x + 1).
Vec tanh(const Vec &x) {
  if (avx512::handles(x))
    return copySign(fitted::tanhPieces(atMost(abs(x), fitted::tanhPieces.lastCentre())), x);
  Vec growth = boundedExpm1(atMost(abs(x), 20) * 2);
  return copySign(growth / (growth + 2), x);
}

// erf x = 1 - e^(log erfc x), one formula for small and large x.
Vec erf(const Vec &x) {
  if (avx512::handles(x))
    return copySign(fitted::erfPieces(atMost(abs(x), fitted::erfPieces.lastCentre())), x);
  Vec a = atMost(abs(x), x.pick(4, 6));
  return copySign(boundedExpm1(a * fitted::erfExponent(a)), x);
}

// erfc x = e^(-x^2) times a slowly falling factor. Rounding x^2 would cost up to x^2 ULP.
Vec erfc(const Vec &x) {
  Vec a = atMost(abs(x), x.pick(10.3, 27.4));
  auto [exponent, tail] = exactProduct(-a, a);
  Vec bell = exp(exponent, tail);
  Vec y = avx512::handles(x) ? bell * fitted::erfcxPieces(a)
                             : bell / mulAdd(a, fitted::erfcSlope(a / (a + 2)), 1);
  return select(x < 0, 2 - y, y);
}

} // namespace gk::vec

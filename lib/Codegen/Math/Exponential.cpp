// The exponential, and the functions built on it.

#include "Coefficients.h"
#include "Functions.h"

#include <cmath>
#include <numbers>

using std::numbers::log2e;

namespace gk::vec {

/// x + tail - n * multiple * ln 2, without the rounding error of the product.
static Vec subtractLn2(const Vec &x, const std::optional<Vec> &tail, const Vec &n,
                       double multiple = 1) {
  llvm::ArrayRef<double> parts = fitted::ln2Parts.coefficients(x);
  Vec rough = mulAdd(n, -multiple * parts[0], x);
  double rest = -multiple * parts[1];
  return tail ? rough + mulAdd(n, rest, *tail) : mulAdd(n, rest, rough);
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
  Vec r = subtractLn2(x, tail, n);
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
  Vec r = subtractLn2(clamped, tail, shifted - shift, 2);
  Vec factor = withExponentField(shifted);
  double unbias = std::ldexp(1, 2 * (x.exponentBias() + vanishesAt));
  return horner(fitted::exp.coefficients(x), r, unbias) * factor * factor;
}

namespace {
/// power * (1 + growth), where `power` is a power of two.
struct SplitExponential {
  Vec power, growth;
};
} // namespace

/// e^(x + tail) * 2^scale, which must not leave the range of the exponent field.
static SplitExponential splitExp(const Vec &x, int scale,
                                 const std::optional<Vec> &tail = std::nullopt) {
  double shift = roundingShift(x) + x.exponentBias() + scale;
  Vec shifted = mulAdd(x, log2e, shift);
  Vec r = subtractLn2(x, tail, shifted - shift);
  return {withExponentField(shifted), mulAdd(r * fitted::expm1(r), r, r)};
}

/// (e^x - 1) * 2^scale, within the same range.
static Vec boundedExpm1(const Vec &x, int scale = 0) {
  auto [power, growth] = splitExp(x, scale);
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

/// e^(-x^2) / erfc x, which is nearly a straight line.
static Vec inverseErfcx(const Vec &x) {
  // Without FMA, f32 would round too often to keep erfc within its bound.
  Vec a = x.machine->hasFma ? x : resizeFloat(x, 64);
  Vec above = a + 2;
  Vec slope = horner(fitted::erfcSlope.coefficients(x), (a - 2) / above);
  return resizeFloat(mulAdd(a, slope, 1), x.width());
}

// erfc x = e^(-x^2) times a slowly falling factor. Rounding x^2 would cost up to x^2 ULP.
static Vec erfcOfMagnitude(const Vec &x) {
  Vec a = atMost(abs(x), x.pick(10.27, 27.32));
  auto [exponent, tail] = exactProduct(-a, a);
  if (avx512::handles(x)) {
    Vec bell = exp(exponent, tail);
    return bell * fitted::erfcxPieces(a);
  }
  // With this scale the power stays normal until, at the clamp, it is exactly 0.
  int scale = x.pick(25, 54);
  auto [power, growth] = splitExp(exponent, scale, tail);
  Vec bell = mulAdd(power, growth, power);
  return bell / inverseErfcx(a) * std::ldexp(1, -scale);
}

Vec erfc(const Vec &x) {
  Vec y = erfcOfMagnitude(x);
  Vec mirrored = 2 - y;
  return select(x < 0, mirrored, y);
}

} // namespace gk::vec

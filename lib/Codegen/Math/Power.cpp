// Powers of floats.

#include "Avx512.h"
#include "Functions.h"

namespace gk::vec {

// One Newton step on the estimate is faster than a square root and a division.
Vec rsqrt(const Vec &x) {
  if (!avx512::handles(x))
    return 1 / sqrt(x);
  Vec y = avx512::estimateRsqrt(x);
  Vec error = mulAdd(-(x * y), y, 1);
  // At 0 and infinity the estimate is right and the error is NaN.
  error = select(error < 1, error, 1);
  return mulAdd(y * 0.5, error, y);
}

static std::optional<Vec> powByConstant(const Vec &x, double y) {
  if (y == 0)
    return splat(x, 1);
  if (y == 1)
    return x;
  if (y == 2)
    return x * x;
  if (y == 3)
    return x * x * x;
  if (y == 4) {
    Vec square = x * x;
    return square * square;
  }
  if (y == -1)
    return 1 / x;
  if (y == -2)
    return 1 / x / x;
  if (y == 0.5 || y == -0.5) {
    // Unlike a root, pow takes -0 and -infinity as positive.
    Vec base = select(x == -infinity, infinity, x) + 0;
    return y > 0 ? sqrt(base) : rsqrt(base);
  }
  return std::nullopt;
}

/// y log x, with extra bits because the exponential magnifies its error.
static DoubleWord logOfPower(const Vec &x, const Vec &y) {
  if (x.width() == 32) {
    Vec logarithm = log(resizeFloat(x, 64));
    Vec exponent = logarithm * resizeFloat(y, 64);
    Vec high = resizeFloat(exponent, 32);
    return {high, resizeFloat(exponent - resizeFloat(high, 64), 32)};
  }
  DoubleWord logarithm = preciseLog(x);
  auto [high, low] = exactProduct(logarithm.high, y);
  return {high, mulAdd(logarithm.low, y, low)};
}

Vec pow(const Vec &x, const Vec &y, std::optional<double> knownY) {
  if (std::optional<Vec> result = knownY ? powByConstant(x, *knownY) : std::nullopt)
    return *result;
  Vec magnitude = abs(x);
  auto [exponent, tail] = logOfPower(magnitude, y);
  Vec result = exp(exponent, select(abs(exponent) < 1000, tail, 0));
  result = select(magnitude == 1, 1, result);

  Vec isWhole = roundEven(y) == y;
  Vec half = y * 0.5;
  Vec isOdd = isWhole & (roundEven(half) != half);
  result = select(isOdd, copySign(result, x), result);
  Vec isNegative = x < 0;
  Vec isFiniteNegative = isNegative & (x > -infinity);
  result = select(isFiniteNegative & ~isWhole, notANumber, result);
  Vec isBaseOne = x == 1;
  return select(isBaseOne | (y == 0), 1, result);
}

} // namespace gk::vec

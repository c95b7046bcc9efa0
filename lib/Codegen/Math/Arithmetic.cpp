// Arithmetic whose plain instruction is slow, missing, or undefined for some operands.

#include "Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace gk::vec {

/// `result`, or NaN where `x` is. x86's max and min keep the NaN of one operand only.
static Vec keepNan(const Vec &x, const Vec &result) {
  if (!x.machine->isX86)
    return result;
  Vec mask = isNan(x);
  // Otherwise LLVM merges the two selects, and no max or min instruction is left.
  if (x.machine->hasAvx512)
    return select(mask, x, opaque(result));
  // Setting all bits is cheaper than a blend.
  Vec ones = resizeInteger(mask, x.width());
  return fromBits(bits(result) | ones);
}

Vec max(const Vec &a, const Vec &b) { return keepNan(b, atLeast(a, b)); }
Vec min(const Vec &a, const Vec &b) { return keepNan(b, atMost(a, b)); }

// Long division, which is exact: subtracts the largest |y| * 2^k that fits, until none does. Where
// the quotient overflows, finding that multiple takes more than one round.
Vec floatRemainder(const Vec &x, const Vec &y) {
  Vec dividend = abs(x), divisor = abs(y);
  Vec isFinite = dividend < infinity;
  Vec start = select(isFinite & (divisor > 0), dividend, notANumber);
  Vecs end = loop(
      {start, divisor}, [&](const Vecs &state) { return anyLane(state[0] >= divisor); },
      [&](const Vecs &state) -> Vecs {
        const Vec &rest = state[0];
        Vec quotient = atMost(atLeast(rest / state[1], 1), x.pick(0x1p127, 0x1p1023));
        Vec multiple = state[1] * fromBits(bits(quotient) & -(int64_t{1} << x.mantissaBits()));
        Vec difference = rest - multiple;
        Vec isLargest = difference < multiple;
        return {select(isLargest & (rest >= divisor), difference, rest),
                select(isLargest, divisor, multiple)};
      });
  return copySign(end[0], x);
}

// No processor divides vectors of integers, but a float quotient with bits to spare truncates to
// the same value. LLVM turns division by a constant into multiplication.
static Vec divideSafely(const Vec &x, const Vec &y, bool isUnsigned, bool isConstantY) {
  if (isConstantY || x.width() == 64)
    return isUnsigned ? x.emit<arith::DivUIOp>(x.value, y.value) : x / y;
  unsigned floatWidth = x.width() == 32 ? 64 : 32;
  Vec dividend = toFloat(x, floatWidth, isUnsigned);
  Vec quotient = dividend / toFloat(y, floatWidth, isUnsigned);
  return resizeInteger(toInteger(quotient, 32, isUnsigned && x.width() == 32), x.width());
}

Division divideIntegers(const Vec &x, const Vec &y, bool isUnsigned, bool isConstantY) {
  // Dividing by 0 traps, and so does dividing the lowest value by -1. There, x * y is the answer.
  Vec isTrivial = isUnsigned ? y == 0 : lessUnsigned(y + 1, 2);
  Vec divisor = select(isTrivial, 1, y);
  Vec quotient = divideSafely(x, divisor, isUnsigned, isConstantY);
  Vec trivial = isUnsigned ? y : -x & y;
  return {select(isTrivial, trivial, quotient), x - quotient * divisor};
}

// Squares and multiplies, one bit of the exponent at a time.
Vec integerPower(const Vec &x, const Vec &y, bool isUnsigned, std::optional<APInt> knownY) {
  Vec one = splat(x, 1);
  if (knownY && !knownY->isNegative()) {
    Vec result = one;
    for (unsigned bit : llvm::reverse(llvm::seq(knownY->getActiveBits()))) {
      result = result * result;
      if ((*knownY)[bit])
        result = result * x;
    }
    return result;
  }
  Vec exponent = isUnsigned ? y : select(y < 0, y & 1, y);
  Vec result = loop(
      {one, x, exponent}, [](const Vecs &state) { return anyLane(state[2] != 0); },
      [](const Vecs &state) -> Vecs {
        Vec product = state[0] * state[1];
        return {select((state[2] & 1) != 0, product, state[0]), state[1] * state[1],
                shiftRightUnsigned(state[2], 1)};
      })[0];
  if (isUnsigned)
    return result;
  // Only 1 and -1 have negative powers that do not round to 0.
  Vec vanishes = abs(x) != 1;
  return select(vanishes & (y < 0), 0, result);
}

Vec shiftLeft(const Vec &x, const Vec &count) {
  Vec shifted = x << (count & (x.width() - 1));
  return select(lessUnsigned(count, x.width()), shifted, 0);
}

Vec shiftRight(const Vec &x, const Vec &count, bool isUnsigned) {
  Vec isInRange = lessUnsigned(count, x.width());
  if (!isUnsigned)
    return x >> select(isInRange, count, x.width() - 1);
  return select(isInRange, shiftRightUnsigned(x, count & (x.width() - 1)), 0);
}

} // namespace gk::vec

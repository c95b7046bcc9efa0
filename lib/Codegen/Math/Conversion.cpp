// Conversions between element types. Each rounds once, and none calls a run-time library.

#include "Functions.h"

#include "gk/Dialect/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

using namespace mlir;

namespace gk::vec {

/// The difference between the exponent biases of f32 and f16, in the exponent field of f32.
constexpr int f16Rebias = (127 - 15) << 23;
constexpr int f16DroppedBits = 13;
constexpr int f16Infinity = 0x7c00;

bool isHalf(Type element) { return element.isF16() || element.isBF16(); }

static Vec widenF16(const Vec &x) {
  // LLVM would insert a lone f16 into a used register, and so wait for that register's last value.
  if (x.machine->isX86 && x.machine->hasHalfConversion && x.lanes() == 1)
    return perRegister({x}, [](const Vecs &in) { return widenF16(opaque(in[0])); });
  if (x.machine->hasHalfConversion)
    return resizeFloat(x.castTo<arith::BitcastOp>(x.builder->getF16Type()), 32);
  Vec wide = resizeInteger(x, 32, /*isUnsigned=*/true);
  Vec magnitude = wide & 0x7fff;
  Vec normal = (magnitude << f16DroppedBits) + f16Rebias;
  normal = select(magnitude >= f16Infinity, normal + f16Rebias, normal);
  Vec denormal = bits(toFloat(magnitude, 32) * 0x1p-24);
  Vec result = select(magnitude < 0x400, denormal, normal);
  return fromBits(result | ((wide & 0x8000) << 16));
}

static Vec widenHalf(const Vec &x, Type from) {
  return from.isF16() ? widenF16(x) : fromBits(resizeInteger(x, 32, /*isUnsigned=*/true) << 16);
}

/// x / 2^count, to nearest with ties to even.
static Vec shiftRightRounding(const Vec &x, int count) {
  Vec isOdd = shiftRightUnsigned(x, count) & 1;
  return shiftRightUnsigned(x + ((1 << (count - 1)) - 1) + isOdd, count);
}

static Vec narrowToF16(const Vec &x) {
  if (x.machine->hasHalfConversion)
    return bits(x.castTo<arith::TruncFOp>(x.builder->getF16Type()));
  Vec magnitude = atMost(abs(x), 0x1p16);
  Vec normal = shiftRightRounding(bits(magnitude) - f16Rebias, f16DroppedBits);
  // Floats just above 1/2 are as far apart as f16 denormals, so the addition rounds.
  Vec denormal = bits(magnitude + 0.5) & 0x7ff;
  Vec result = select(magnitude < 0x1p-14, denormal, normal);
  result = select(isNan(x), 0x7e00, result);
  return resizeInteger(result | (shiftRightUnsigned(bits(x), 16) & 0x8000), 16);
}

// The processors' own instructions flush denormals.
static Vec narrowToBF16(const Vec &x) {
  Vec rounded = shiftRightRounding(bits(x), 16);
  return resizeInteger(select(isNan(x), 0x7fc0, rounded), 16);
}

/// Narrows f64 to f32, choosing the odd neighbour of an inexact value. Rounding that to a much
/// shorter type gives what rounding directly would.
static Vec narrowToOdd(const Vec &x) {
  Vec nearest = resizeFloat(x, 32);
  Vec magnitude = abs(x), rounded = abs(resizeFloat(nearest, 64));
  Vec wentUp = resizeInteger(rounded > magnitude, 32, /*isUnsigned=*/true);
  Vec isInexact = resizeInteger(rounded != magnitude, 32, /*isUnsigned=*/true);
  return fromBits((bits(nearest) - wentUp) | isInexact);
}

/// Rounds a 64-bit integer to odd in the same way, so that f64 holds it exactly.
static Vec shortenToOdd(const Vec &x, bool isUnsigned) {
  constexpr int64_t dropped = 0x7ff, limit = int64_t{1} << 53;
  Vec shortened = (x | ((x & dropped) + dropped)) & ~dropped;
  return select(lessUnsigned(isUnsigned ? x : abs(x), limit), x, shortened);
}

static Vec narrowFloat(const Vec &x, Type to) {
  if (!isHalf(to))
    return resizeFloat(x, to.getIntOrFloatBitWidth());
  Vec single = x.width() == 64 ? narrowToOdd(x) : x;
  return to.isF16() ? narrowToF16(single) : narrowToBF16(single);
}

static Vec integerToF64(const Vec &x, bool isUnsigned) {
  if (x.width() < 64 || x.machine->hasAvx512 || !x.machine->isX86)
    return toFloat(x, 64, isUnsigned);
  // Older x86 converts only vectors of 32-bit integers.
  Vec high = toFloat(resizeInteger(shiftRightUnsigned(x, 32), 32), 64, isUnsigned);
  return mulAdd(high, 0x1p32, toFloat(resizeInteger(x, 32), 64, /*isUnsigned=*/true));
}

static Vec integerToFloat(const Vec &x, bool isUnsigned, Type to) {
  if (to.isF64())
    return integerToF64(x, isUnsigned);
  // The way through f32 rounds twice only above 2^24, where f16 has overflowed already.
  bool roundsTwice = to.isBF16() && x.width() > 16;
  if (!roundsTwice && (x.width() < 64 || x.machine->hasAvx512))
    return narrowFloat(toFloat(x, 32, isUnsigned), to);
  Vec exact = x.width() == 64 ? shortenToOdd(x, isUnsigned) : x;
  return narrowFloat(integerToF64(exact, isUnsigned), to);
}

// LLVM's saturating conversion takes x86 vectors apart lane by lane.
static Vec floatToInteger(const Vec &x, unsigned width, bool isUnsigned) {
  int valueBits = static_cast<int>(isUnsigned ? width : width - 1);
  double limit = std::ldexp(1, valueBits);
  double belowLimit = limit - std::ldexp(limit, -x.mantissaBits() - 1);
  // Without a sign, one comparison sends both NaN and what is negative to 0.
  Vec clamped = atMost(isUnsigned ? select(x > 0, x, 0) : atLeast(x, -limit), belowLimit);
  clamped = isUnsigned ? clamped : select(isNan(x), 0, clamped);
  Vec result = toInteger(clamped, std::max(width, 32U), isUnsigned && width >= 32);
  if (valueBits > x.mantissaBits())
    result = select(x >= limit, llvm::maxUIntN(valueBits), result);
  return resizeInteger(result, width);
}

static Vec maskToFloat(const Vec &mask, Type to) {
  auto type = cast<FloatType>(to);
  APInt one = APFloat::getOne(type.getFloatSemantics()).bitcastToAPInt();
  Vec result = resizeInteger(mask, type.getWidth()) & one.getZExtValue();
  return isHalf(to) ? result : fromBits(result);
}

Vec convert(const Vec &x, Type from, Type to) {
  if (from == to)
    return x;
  if (to.isInteger(1))
    return (isHalf(from) ? x & 0x7fff : x) != 0;
  unsigned width = to.getIntOrFloatBitWidth();
  if (from.isInteger() && to.isInteger())
    return resizeInteger(x, width, isUnsigned(from));
  if (from.isInteger())
    return from.isInteger(1) ? maskToFloat(x, to) : integerToFloat(x, isUnsigned(from), to);
  Vec wide = isHalf(from) ? widenHalf(x, from) : x;
  return to.isInteger() ? floatToInteger(wide, width, isUnsigned(to)) : narrowFloat(wide, to);
}

} // namespace gk::vec

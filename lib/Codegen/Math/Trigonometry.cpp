// Sine, cosine and arc tangent.

#include "Coefficients.h"
#include "Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numbers>

using namespace mlir;

namespace gk::vec {

constexpr double halfPi = std::numbers::pi / 2;

/// Adds `term` to a count of quarter turns, held as {whole modulo 4, fraction's high, its low}.
static Vecs addQuarterTurns(const Vecs &turns, const Vec &term) {
  Vec withinCircle = mulAdd(roundEven(term * 0.25), -4, term);
  auto [high, low] = exactSum(turns[1], withinCircle);
  Vec whole = roundEven(high);
  Vec rest = high - whole;
  DoubleWord fraction = exactSum(rest, low + turns[2]);
  return {turns[0] + whole, fraction.high, fraction.low};
}

/// Gives {n, r} for any f64 x = n pi/2 + r, where only n modulo 4 is right. Each half of x times
/// each digit of 2/pi is exact, so whole circles drop out of it without error.
static Vecs reduceHuge(const Vec &x, ArrayRef<double> digits) {
  OpBuilder &builder = *x.builder;
  auto integer = [&](size_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, x.loc, static_cast<int64_t>(value));
  };
  Value table = arith::ConstantOp::create(builder, x.loc, builder.getF64VectorAttr(digits));
  Vec upper = fromBits(bits(x) & -(int64_t{1} << 27)), lower = x - upper, zero = splat(x, 0);
  Value first = integer(0), end = integer(digits.size()), step = integer(1);
  auto sum = scf::ForOp::create(
      builder, x.loc, first, end, step,
      ValueRange{zero.value, zero.value, zero.value, upper.value, lower.value},
      [&](OpBuilder &, Location loc, Value index, ValueRange state) {
        Value scalar = vector::ExtractOp::create(builder, loc, table, OpFoldResult(index));
        Vec digit = x.emit<vector::BroadcastOp>(x.type(), scalar);
        Vec high = x.with(state[3]) * 0x1p-24, low = x.with(state[4]) * 0x1p-24;
        Vecs turns = {x.with(state[0]), x.with(state[1]), x.with(state[2])};
        turns = addQuarterTurns(turns, high * digit);
        turns = addQuarterTurns(turns, low * digit);
        scf::YieldOp::create(
            builder, loc,
            ValueRange{turns[0].value, turns[1].value, turns[2].value, high.value, low.value});
      });
  return {x.with(sum.getResult(0)), x.with(sum.getResult(1)) * halfPi};
}

/// sin(x + quarterTurns * pi/2). Both types reduce x in f64.
static Vec shiftedSine(const Vec &x, int quarterTurns) {
  Vec wide = resizeFloat(x, 64);
  Vec n = roundEven(wide * (1 / halfPi)) + 0;
  Vec rest = wide;
  for (double part : ArrayRef(fitted::halfPiParts).take_front(x.pick(3, 4)))
    rest = mulAdd(n, -part, rest);
  Vec magnitude = abs(x), isLarge = magnitude > 0x1p20;
  Vecs reduced = patchLanes(isLarge & (magnitude < infinity), {n, rest}, [&] {
    return reduceHuge(wide, ArrayRef(fitted::twoOverPiDigits).take_front(x.pick(10, 49)));
  });

  Vec quadrant = resizeInteger(bits(reduced[0] + (roundingShift(wide) + quarterTurns)), x.width());
  Vec r = resizeFloat(reduced[1], x.width());
  Vec square = r * r;
  Vec sine = r * fitted::sin(square), cosine = fitted::cos(square);
  Vec y = bits(select((quadrant & 1) == 0, sine, cosine));
  return fromBits(y ^ ((quadrant & 2) << (x.width() - 2)));
}

Vec sin(const Vec &x) { return shiftedSine(x, 0); }
Vec cos(const Vec &x) { return shiftedSine(x, 1); }

// atan x = pi/2 - atan(1/x) above 1.
Vec atan(const Vec &x) {
  Vec a = abs(x);
  Vec isSteep = a > 1;
  Vec r = select(isSteep, 1 / a, a);
  Vec square = r * r;
  Vec excess = square * horner(fitted::atan.coefficients(x).drop_front(), square);
  Vec angle = mulAdd(r, excess, r);
  return copySign(select(isSteep, halfPi - angle, angle), x);
}

} // namespace gk::vec

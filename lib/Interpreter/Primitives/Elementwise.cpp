// The elementwise primitives.

#include "../Definitions.h"
#include "../Elements.h"
#include "gk/Dialect/BitOps.h"
#include "gk/Dialect/Ops.h"

#include <cmath>
#include <cstring>

using namespace mlir;

namespace gk::interpreter {

static Integer integerPower(Integer base, Integer exponent) {
  if (exponent < 0) {
    if (base != 1 && base != -1)
      return 0;
    exponent = -exponent;
  }
  Integer power = 1;
  for (; exponent > 0; exponent /= 2, base = multiply(base, base))
    if (exponent % 2 == 1)
      power = multiply(power, base);
  return power;
}

static Dense power(const Dense &base, const Dense &exponent) {
  if (base.kind() == Kind::Integer)
    return map<Integer>(integerPower, base, exponent);
  return map([](double a, double b) { return std::pow(a, b); }, base, exponent);
}

static Dense remainder(const Dense &lhs, const Dense &rhs) {
  if (lhs.kind() == Kind::Integer)
    return map<Integer>([](Integer a, Integer b) { return b == 0 ? 0 : a % b; }, lhs, rhs);
  return map([](double a, double b) { return std::fmod(a, b); }, lhs, rhs);
}

template <typename Op>
static void addBinary(Definitions &ops, Dense (*function)(const Dense &, const Dense &)) {
  ops.add<Op>([function](Operation *op, const Frame &in) {
    return Results{function(in[op->getOperand(0)], in[op->getOperand(1)])};
  });
}

static void defineAlgebra(Definitions &ops) {
  addBinary<AddOp>(ops, operator+);
  addBinary<SubOp>(ops, operator-);
  addBinary<MulOp>(ops, operator*);
  addBinary<DivOp>(ops, operator/);
  addBinary<RemOp>(ops, remainder);
  addBinary<PowOp>(ops, power);
  addBinary<MaxOp>(ops, max);
  addBinary<MinOp>(ops, min);
  ops.add([](NegOp op, const Frame &in) { return -in[op.getInput()]; });
  ops.add([](AbsOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return x.kind() == Kind::Integer ? max(x, -x) : map([](double a) { return std::abs(a); }, x);
  });
}

static void defineMath(Definitions &ops) {
  ops.addFormula<FloorOp>(+[](double x) { return std::floor(x); });
  ops.addFormula<CeilOp>(+[](double x) { return std::ceil(x); });
  ops.addFormula<RoundOp>(+[](double x) { return std::nearbyint(x); });
  ops.addFormula<SqrtOp>(+[](double x) { return std::sqrt(x); });
  ops.addFormula<RsqrtOp>(+[](double x) { return 1 / std::sqrt(x); });
  ops.addFormula<ExpOp>(+[](double x) { return std::exp(x); });
  ops.addFormula<Expm1Op>(+[](double x) { return std::expm1(x); });
  ops.addFormula<LogOp>(+[](double x) { return std::log(x); });
  ops.addFormula<Log1pOp>(+[](double x) { return std::log1p(x); });
  ops.addFormula<TanhOp>(+[](double x) { return std::tanh(x); });
  ops.addFormula<ErfOp>(+[](double x) { return std::erf(x); });
  ops.addFormula<ErfcOp>(+[](double x) { return std::erfc(x); });
  ops.addFormula<SinOp>(+[](double x) { return std::sin(x); });
  ops.addFormula<CosOp>(+[](double x) { return std::cos(x); });
  ops.addFormula<AtanOp>(+[](double x) { return std::atan(x); });
}

static IntegerRange rangeOf(Value value) { return IntegerRange(getElementTypeOrSelf(value)); }

/// `lhs` shifted by `rhs`, where a count out of range shifts by the whole width.
static Dense shift(Operation *op, const Frame &in, Integer (*by)(Integer value, int count)) {
  int width = static_cast<int>(rangeOf(op->getResult(0)).width);
  auto shiftOne = [&](Integer value, Integer count) {
    return by(value, count >= 0 && count < width ? static_cast<int>(count) : width);
  };
  return map<Integer>(shiftOne, in[op->getOperand(0)], in[op->getOperand(1)]);
}

static void defineBits(Definitions &ops) {
  ops.add([](AndOp op, const Frame &in) {
    return map<Integer>(std::bit_and(), in[op.getLhs()], in[op.getRhs()]);
  });
  ops.add([](OrOp op, const Frame &in) {
    return map<Integer>(std::bit_or(), in[op.getLhs()], in[op.getRhs()]);
  });
  ops.add([](XorOp op, const Frame &in) {
    return map<Integer>(std::bit_xor(), in[op.getLhs()], in[op.getRhs()]);
  });
  ops.add([](NotOp op, const Frame &in) {
    IntegerRange range = rangeOf(op.getInput());
    return map<Integer>([&](Integer x) { return range.lowest + range.highest - x; },
                        in[op.getInput()]);
  });
  ops.add([](ShiftLeftOp op, const Frame &in) {
    return shift(op, in, [](Integer value, int count) { return value << count; });
  });
  ops.add([](ShiftRightOp op, const Frame &in) {
    return shift(op, in, [](Integer value, int count) { return value >> count; });
  });
}

void defineElementwise(Definitions &ops) {
  defineAlgebra(ops);
  defineMath(ops);
  defineBits(ops);
  ops.add([](CompareOp op, const Frame &in) {
    return compare(op.getPredicate(), in[op.getLhs()], in[op.getRhs()]);
  });
  ops.add([](SelectOp op, const Frame &in) {
    return select(in[op.getCondition()], in[op.getOnTrue()], in[op.getOnFalse()]);
  });
  // Every result is converted to its declared type.
  ops.add([](BitcastOp op, const Frame &in) {
    Array from = store(in[op.getInput()], getElementTypeOrSelf(op.getInput()));
    Array to(toDType(op.getType().getElementType()), from.shape());
    std::memcpy(to.data(), from.data(), from.bytes());
    return load(to);
  });
  ops.add([](CastOp op, const Frame &in) { return in[op.getInput()]; });
}

} // namespace gk::interpreter

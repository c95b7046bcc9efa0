// Chooses the vector function for each elementwise op and element type.

#include "ElementMath.h"

#include "DoubleWord.h"
#include "Functions.h"

#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace gk {

using vec::Vec;

static Vec compare(Comparison predicate, const Vec &a, const Vec &b, bool isUnsigned) {
  switch (predicate) {
  case Comparison::Eq:
    return a == b;
  case Comparison::Ne:
    return a != b;
  case Comparison::Lt:
    return isUnsigned ? lessUnsigned(a, b) : a < b;
  case Comparison::Le:
    return isUnsigned ? ~lessUnsigned(b, a) : a <= b;
  case Comparison::Gt:
    return isUnsigned ? lessUnsigned(b, a) : a > b;
  case Comparison::Ge:
    return isUnsigned ? ~lessUnsigned(a, b) : a >= b;
  }
  llvm_unreachable("unknown comparison");
}

static Vec combineVectors(Combiner combiner, const Vec &a, const Vec &b, bool isUnsigned) {
  if (a.width() == 1)
    return combiner == Combiner::Sum || combiner == Combiner::Max ? a | b : a & b;
  switch (combiner) {
  case Combiner::Sum:
    return a + b;
  case Combiner::Product:
    return a * b;
  case Combiner::Max:
    return a.isFloat() ? max(a, b) : select(compare(Comparison::Gt, a, b, isUnsigned), a, b);
  case Combiner::Min:
    return a.isFloat() ? min(a, b) : select(compare(Comparison::Lt, a, b, isUnsigned), a, b);
  }
  llvm_unreachable("unknown combiner");
}

/// `x` and `y` are the first and last operands, and `knownY` the constant that fills the last.
static Vec applyToIntegers(Operation *op, const Vec &x, const Vec &y, IntegerAttr knownY,
                           bool isUnsigned) {
  auto divide = [&] { return divideIntegers(x, y, isUnsigned, static_cast<bool>(knownY)); };
  return llvm::TypeSwitch<Operation *, Vec>(op)
      .Case([&](AddOp) { return x + y; })
      .Case([&](SubOp) { return x - y; })
      .Case([&](MulOp) { return x * y; })
      .Case([&](DivOp) { return divide().quotient; })
      .Case([&](RemOp) { return divide().remainder; })
      .Case([&](PowOp) {
        return integerPower(x, y, isUnsigned,
                            knownY ? std::optional(knownY.getValue()) : std::nullopt);
      })
      .Case([&](MaxOp) { return combineVectors(Combiner::Max, x, y, isUnsigned); })
      .Case([&](MinOp) { return combineVectors(Combiner::Min, x, y, isUnsigned); })
      .Case([&](NegOp) { return -x; })
      .Case([&](AbsOp) { return isUnsigned ? x : abs(x); })
      .Case([&](AndOp) { return x & y; })
      .Case([&](OrOp) { return x | y; })
      .Case([&](XorOp) { return x ^ y; })
      .Case([&](NotOp) { return ~x; })
      .Case([&](ShiftLeftOp) { return shiftLeft(x, y); })
      .Case([&](ShiftRightOp) { return shiftRight(x, y, isUnsigned); })
      .Case([&](CompareOp op) { return compare(op.getPredicate(), x, y, isUnsigned); })
      .DefaultUnreachable("not an elementwise op on integers");
}

/// The same for f32 and f64. LLVM itself turns division by a power of two into multiplication.
static Vec applyToFloats(Operation *op, const Vec &x, const Vec &y, std::optional<double> knownY) {
  return llvm::TypeSwitch<Operation *, Vec>(op)
      .Case([&](AddOp) { return x + y; })
      .Case([&](SubOp) { return x - y; })
      .Case([&](MulOp) { return x * y; })
      .Case([&](DivOp) { return x / y; })
      .Case([&](RemOp) { return floatRemainder(x, y); })
      .Case([&](PowOp) { return pow(x, y, knownY); })
      .Case([&](MaxOp) { return knownY ? atLeast(x, y) : max(x, y); })
      .Case([&](MinOp) { return knownY ? atMost(x, y) : min(x, y); })
      .Case([&](NegOp) { return -x; })
      .Case([&](AbsOp) { return abs(x); })
      .Case([&](FloorOp) { return x.emit<math::FloorOp>(x.value); })
      .Case([&](CeilOp) { return x.emit<math::CeilOp>(x.value); })
      .Case([&](RoundOp) { return roundEven(x); })
      .Case([&](SqrtOp) { return sqrt(x); })
      .Case([&](RsqrtOp) { return rsqrt(x); })
      .Case([&](ExpOp) { return exp(x); })
      .Case([&](Expm1Op) { return expm1(x); })
      .Case([&](LogOp) { return log(x); })
      .Case([&](Log1pOp) { return log1p(x); })
      .Case([&](TanhOp) { return tanh(x); })
      .Case([&](ErfOp) { return erf(x); })
      .Case([&](ErfcOp) { return erfc(x); })
      .Case([&](SinOp) { return sin(x); })
      .Case([&](CosOp) { return cos(x); })
      .Case([&](AtanOp) { return atan(x); })
      .Case([&](CompareOp op) { return compare(op.getPredicate(), x, y, /*isUnsigned=*/false); })
      .DefaultUnreachable("not an elementwise op on floats");
}

/// The type that arithmetic on `element` is done in.
static Type workingType(Type element) {
  return vec::isHalf(element) ? Float32Type::get(element.getContext()) : element;
}

/// The value of a constant float operand, unless that is NaN.
static std::optional<double> knownNumber(Attribute constant) {
  auto number = dyn_cast_if_present<FloatAttr>(constant);
  if (!number || number.getValue().isNaN())
    return std::nullopt;
  return number.getValueAsDouble();
}

Type ElementMath::registerType(Type element) {
  if (element.isF32() || element.isF64())
    return element;
  return IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth());
}

TypedAttr ElementMath::identity(Combiner combiner, Type element) {
  bool isExtreme = combiner == Combiner::Max || combiner == Combiner::Min;
  bool isLowest = combiner == Combiner::Max;
  int neutral = combiner == Combiner::Product ? 1 : 0;
  if (isa<FloatType>(element)) {
    double extreme = isLowest ? -vec::infinity : vec::infinity;
    return FloatAttr::get(element, isExtreme ? extreme : neutral);
  }
  unsigned width = element.getIntOrFloatBitWidth();
  if (!isExtreme)
    return IntegerAttr::get(element, APInt(width, neutral));
  APInt highest = isUnsigned(element) ? APInt::getMaxValue(width) : APInt::getSignedMaxValue(width);
  return IntegerAttr::get(element, isLowest ? ~highest : highest);
}

Value ElementMath::constant(TypedAttr scalar, int64_t lanes) {
  Type type = registerType(scalar.getType());
  Attribute held = scalar;
  if (vec::isHalf(scalar.getType()))
    held = IntegerAttr::get(type, cast<FloatAttr>(scalar).getValue().bitcastToAPInt());
  else if (auto integer = dyn_cast<IntegerAttr>(scalar))
    held = IntegerAttr::get(type, integer.getValue());
  return arith::ConstantOp::create(builder, loc,
                                   DenseElementsAttr::get(VectorType::get(lanes, type), held));
}

Value ElementMath::apply(Operation *op, ValueRange operands, ArrayRef<Attribute> constants) {
  Type element = getElementTypeOrSelf(op->getOperand(0));
  Type result = getElementTypeOrSelf(op->getResult(0));
  if (isa<CastOp>(op))
    return convert(operands[0], element, result);
  if (isa<SelectOp>(op))
    return arith::SelectOp::create(builder, loc, operands[0], operands[1], operands[2]);

  Vec x{operands.front(), &builder, loc, &machine}, y = x.with(operands.back());
  Attribute knownY = constants.back();
  if (isa<MaxOp, MinOp>(op) && !knownY) {
    std::swap(x, y);
    knownY = constants.front();
  }
  if (element.isInteger())
    return applyToIntegers(op, x, y, cast_if_present<IntegerAttr>(knownY), isUnsigned(element))
        .value;
  if (vec::isHalf(element) && isa<NegOp, AbsOp>(op))
    return (isa<NegOp>(op) ? x ^ 0x8000 : x & 0x7fff).value;

  Type working = workingType(element);
  x = vec::convert(x, element, working);
  y = operands.size() == 1 ? x : vec::convert(y, element, working);
  return convert(applyToFloats(op, x, y, knownNumber(knownY)).value, workingType(result), result);
}

Value ElementMath::convert(Value x, Type from, Type to) {
  return vec::convert({x, &builder, loc, &machine}, from, to).value;
}

Value ElementMath::combine(Combiner combiner, Type element, Value a, Value b) {
  Type working = workingType(element);
  Vec x{convert(a, element, working), &builder, loc, &machine};
  Vec y = x.with(convert(b, element, working));
  return convert(combineVectors(combiner, x, y, isUnsigned(element)).value, working, element);
}

std::pair<Value, Value> ElementMath::addExactly(Value a, Value b) {
  Vec x{a, &builder, loc, &machine};
  auto [sum, lost] = exactSum(x, x.with(b));
  return {sum.value, select(isNan(lost), 0, lost).value};
}

Value ElementMath::multiplyAdd(Value a, Value b, Value c) {
  Vec x{a, &builder, loc, &machine};
  return mulAdd(x, x.with(b), x.with(c)).value;
}

} // namespace gk

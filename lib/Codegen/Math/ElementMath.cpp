// Chooses the vector function for each elementwise op and element type.

#include "ElementMath.h"

#include "DoubleWord.h"
#include "Functions.h"

#include "gk/Dialect/BitOps.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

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

/// The value of a constant float operand, unless that is NaN.
static std::optional<double> knownNumber(Attribute constant) {
  auto number = dyn_cast_if_present<FloatAttr>(constant);
  if (!number || number.getValue().isNaN())
    return std::nullopt;
  return number.getValueAsDouble();
}

namespace {

struct VectorOperands {
  Operation *op;
  /// The first and the last.
  Vec x, y;
  /// The constant that fills `y`, or null.
  Attribute knownY;
  bool isUnsigned;
};
using In = const VectorOperands &;
using VectorCode = Vec (*)(In);
using CodeTable = DenseMap<TypeID, VectorCode>;

} // namespace

template <typename Op>
static CodeTable::value_type row(VectorCode function) {
  return {TypeID::get<Op>(), function};
}

static Vec applyComparison(In in) {
  return compare(cast<CompareOp>(in.op).getPredicate(), in.x, in.y, in.isUnsigned);
}

static vec::Division applyDivision(In in) {
  return divideIntegers(in.x, in.y, in.isUnsigned, static_cast<bool>(in.knownY));
}

static Vec applyIntegerPower(In in) {
  auto known = cast_if_present<IntegerAttr>(in.knownY);
  return integerPower(in.x, in.y, in.isUnsigned,
                      known ? std::optional(known.getValue()) : std::nullopt);
}

static const CodeTable &getIntegerCode() {
  static const CodeTable table{
      row<AddOp>([](In in) { return in.x + in.y; }),
      row<SubOp>([](In in) { return in.x - in.y; }),
      row<MulOp>([](In in) { return in.x * in.y; }),
      row<DivOp>([](In in) { return applyDivision(in).quotient; }),
      row<RemOp>([](In in) { return applyDivision(in).remainder; }),
      row<PowOp>(applyIntegerPower),
      row<MaxOp>([](In in) { return combineVectors(Combiner::Max, in.x, in.y, in.isUnsigned); }),
      row<MinOp>([](In in) { return combineVectors(Combiner::Min, in.x, in.y, in.isUnsigned); }),
      row<NegOp>([](In in) { return -in.x; }),
      row<AbsOp>([](In in) { return in.isUnsigned ? in.x : abs(in.x); }),
      row<AndOp>([](In in) { return in.x & in.y; }),
      row<OrOp>([](In in) { return in.x | in.y; }),
      row<XorOp>([](In in) { return in.x ^ in.y; }),
      row<NotOp>([](In in) { return ~in.x; }),
      row<ShiftLeftOp>([](In in) { return shiftLeft(in.x, in.y); }),
      row<ShiftRightOp>([](In in) { return shiftRight(in.x, in.y, in.isUnsigned); }),
      row<CompareOp>(applyComparison),
  };
  return table;
}

/// For f32 and f64. LLVM itself turns division by a power of two into multiplication.
static const CodeTable &getFloatCode() {
  static const CodeTable table{
      row<AddOp>([](In in) { return in.x + in.y; }),
      row<SubOp>([](In in) { return in.x - in.y; }),
      row<MulOp>([](In in) { return in.x * in.y; }),
      row<DivOp>([](In in) { return in.x / in.y; }),
      row<RemOp>([](In in) { return floatRemainder(in.x, in.y); }),
      row<PowOp>([](In in) { return pow(in.x, in.y, knownNumber(in.knownY)); }),
      row<MaxOp>(
          [](In in) { return knownNumber(in.knownY) ? atLeast(in.x, in.y) : max(in.x, in.y); }),
      row<MinOp>(
          [](In in) { return knownNumber(in.knownY) ? atMost(in.x, in.y) : min(in.x, in.y); }),
      row<NegOp>([](In in) { return -in.x; }),
      row<AbsOp>([](In in) { return abs(in.x); }),
      row<FloorOp>([](In in) { return in.x.emit<math::FloorOp>(in.x.value); }),
      row<CeilOp>([](In in) { return in.x.emit<math::CeilOp>(in.x.value); }),
      row<RoundOp>([](In in) { return roundEven(in.x); }),
      row<SqrtOp>([](In in) { return sqrt(in.x); }),
      row<RsqrtOp>([](In in) { return rsqrt(in.x); }),
      row<ExpOp>([](In in) { return exp(in.x); }),
      row<Expm1Op>([](In in) { return expm1(in.x); }),
      row<LogOp>([](In in) { return log(in.x); }),
      row<Log1pOp>([](In in) { return log1p(in.x); }),
      row<TanhOp>([](In in) { return tanh(in.x); }),
      row<ErfOp>([](In in) { return erf(in.x); }),
      row<ErfcOp>([](In in) { return erfc(in.x); }),
      row<SinOp>([](In in) { return sin(in.x); }),
      row<CosOp>([](In in) { return cos(in.x); }),
      row<AtanOp>([](In in) { return atan(in.x); }),
      row<CompareOp>(applyComparison),
  };
  return table;
}

static VectorCode findCode(Operation *op) {
  bool isInteger = getElementTypeOrSelf(op->getOperand(0)).isInteger();
  return (isInteger ? getIntegerCode() : getFloatCode()).lookup(op->getName().getTypeID());
}

LogicalResult ElementMath::checkOps(Operation *root) {
  WalkResult walk = root->walk([](Operation *op) -> WalkResult {
    if (!op->hasTrait<Elementwise>() || isa<BitcastOp, CastOp, SelectOp>(op) || findCode(op))
      return WalkResult::advance();
    return op->emitOpError("cannot be compiled: it has no vector code for ")
           << getElementTypeOrSelf(op->getOperand(0));
  });
  return failure(walk.wasInterrupted());
}

/// The type that arithmetic on `element` is done in.
static Type workingType(Type element) {
  return vec::isHalf(element) ? Float32Type::get(element.getContext()) : element;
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
  if (isa<BitcastOp>(op)) {
    Type type = cast<VectorType>(operands[0].getType()).clone(registerType(result));
    return builder.createOrFold<arith::BitcastOp>(loc, type, operands[0]);
  }
  if (isa<SelectOp>(op))
    return arith::SelectOp::create(builder, loc, operands[0], operands[1], operands[2]);

  Vec x{operands.front(), &builder, loc, &machine}, y = x.with(operands.back());
  Attribute knownY = constants.back();
  if (isa<MaxOp, MinOp>(op) && !knownY) {
    std::swap(x, y);
    knownY = constants.front();
  }
  if (element.isInteger())
    return findCode(op)({op, x, y, knownY, isUnsigned(element)}).value;
  if (vec::isHalf(element) && isa<NegOp, AbsOp>(op))
    return (isa<NegOp>(op) ? x ^ 0x8000 : x & 0x7fff).value;

  Type working = workingType(element);
  x = vec::convert(x, element, working);
  y = operands.size() == 1 ? x : vec::convert(y, element, working);
  Vec value = findCode(op)({op, x, y, knownY, /*isUnsigned=*/false});
  return convert(value.value, workingType(result), result);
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

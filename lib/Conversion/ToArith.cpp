// What gk ops do to one element, as scalar ops of the arith and math dialects.

#include "ToArith.h"

#include "Twins.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace gk;

static Type withoutSign(Type element) {
  if (!element.isUnsignedInteger())
    return element;
  return IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth());
}

/// The highest or lowest value of an integer type.
static IntegerAttr getLimit(Type element, bool isHighest) {
  unsigned width = element.getIntOrFloatBitWidth();
  APInt highest = isUnsigned(element) ? APInt::getMaxValue(width) : APInt::getSignedMaxValue(width);
  return IntegerAttr::get(element, isHighest ? highest : ~highest);
}

Value ScalarEmitter::dropSign(Value x) { return restoreSign(x, withoutSign(x.getType())); }

Value ScalarEmitter::restoreSign(Value x, Type element) {
  if (x.getType() == element)
    return x;
  return UnrealizedConversionCastOp::create(ir, element, x).getResult(0);
}

Value ScalarEmitter::constant(Type element, int64_t number) {
  if (isa<FloatType>(element))
    return constant(ir.getFloatAttr(element, static_cast<double>(number)));
  return constant(ir.getIntegerAttr(withoutSign(element), number));
}

Value ScalarEmitter::constant(Attribute number) {
  if (auto integer = dyn_cast<IntegerAttr>(number))
    number = IntegerAttr::get(withoutSign(integer.getType()), integer.getValue());
  return arith::ConstantOp::create(ir, cast<TypedAttr>(number));
}

Value ScalarEmitter::identity(Combiner combiner, Type element) {
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return constant(element, combiner == Combiner::Product);
  bool isHighest = combiner == Combiner::Min;
  if (isa<FloatType>(element))
    return constant(ir.getFloatAttr(element, isHighest ? HUGE_VAL : -HUGE_VAL));
  return constant(getLimit(element, isHighest));
}

template <typename FloatOp, typename SignedOp, typename UnsignedOp>
Value ScalarEmitter::byKind(Type element, Value a, Value b) {
  if (isa<FloatType>(element))
    return FloatOp::create(ir, a, b);
  if (isUnsigned(element))
    return UnsignedOp::create(ir, a, b);
  return SignedOp::create(ir, a, b);
}

Value ScalarEmitter::select(Value condition, Value onTrue, Value onFalse) {
  return ir.createOrFold<arith::SelectOp>(condition, onTrue, onFalse);
}

Value ScalarEmitter::compare(Comparison predicate, Type element, Value a, Value b) {
  using enum arith::CmpFPredicate;
  using enum arith::CmpIPredicate;
  constexpr std::array onFloats{OEQ, UNE, OLT, OLE, OGT, OGE};
  constexpr std::array onSigned{eq, ne, slt, sle, sgt, sge}, onUnsigned{eq, ne, ult, ule, ugt, uge};
  auto place = static_cast<size_t>(predicate);
  if (isa<FloatType>(element))
    return arith::CmpFOp::create(ir, onFloats[place], a, b);
  return arith::CmpIOp::create(ir, (isUnsigned(element) ? onUnsigned : onSigned)[place], a, b);
}

Value ScalarEmitter::combine(Combiner combiner, Type element, Value a, Value b) {
  if (combiner == Combiner::Product)
    return byKind<arith::MulFOp, arith::MulIOp>(element, a, b);
  if (combiner == Combiner::Min)
    return byKind<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(element, a, b);
  if (combiner == Combiner::Max || element.isInteger(1))
    return byKind<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(element, a, b);
  return byKind<arith::AddFOp, arith::AddIOp>(element, a, b);
}

Value ScalarEmitter::negate(Type element, Value x) {
  if (isa<FloatType>(element))
    return arith::NegFOp::create(ir, x);
  return arith::SubIOp::create(ir, constant(element, 0), x);
}

Value ScalarEmitter::absolute(Type element, Value x) {
  if (isa<FloatType>(element))
    return math::AbsFOp::create(ir, x);
  return isUnsigned(element) ? x : math::AbsIOp::create(ir, x);
}

// Dividing by 0 is undefined, and so is the lowest value over -1. There the quotient is a * b, and
// the remainder 0.
Value ScalarEmitter::divide(Type element, Value a, Value b, bool isRemainder) {
  auto emit = [&](Value divisor) {
    return isRemainder ? byKind<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(element, a, divisor)
                       : byKind<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(element, a, divisor);
  };
  if (isa<FloatType>(element))
    return emit(b);
  Value isTrivial = compare(Comparison::Eq, element, b, constant(element, 0));
  if (!isUnsigned(element))
    isTrivial = arith::OrIOp::create(ir, isTrivial,
                                     compare(Comparison::Eq, element, b, constant(element, -1)));
  Value result = emit(select(isTrivial, constant(element, 1), b));
  return isRemainder ? result : select(isTrivial, arith::MulIOp::create(ir, a, b), result);
}

// Squares and multiplies. math.ipowi has no unsigned form, and divides by a base of 0.
Value ScalarEmitter::power(Type element, Value base, Value exponent) {
  if (isa<FloatType>(element))
    return math::PowFOp::create(ir, base, exponent);
  Value zero = constant(element, 0), one = constant(element, 1);
  Value width = constant(element, element.getIntOrFloatBitWidth());
  auto loop = scf::ForOp::create(ir, zero, width, one, ValueRange{one, base});
  ir.setInsertionPointToStart(loop.getBody());
  Value product = loop.getRegionIterArg(0), square = loop.getRegionIterArg(1);
  Value rest = arith::ShRUIOp::create(ir, exponent, loop.getInductionVar());
  Value isOdd = arith::TruncIOp::create(ir, ir.getI1Type(), rest);
  scf::YieldOp::create(ir,
                       ValueRange{arith::MulIOp::create(ir, product, select(isOdd, square, one)),
                                  arith::MulIOp::create(ir, square, square)});
  ir.setInsertionPointAfter(loop);
  if (isUnsigned(element))
    return loop.getResult(0);
  // Only 1 and -1 have negative powers that do not round to 0.
  Value isUnit = compare(Comparison::Eq, element, absolute(element, base), one);
  Value ifNegative = select(isUnit, loop.getResult(0), zero);
  return select(compare(Comparison::Lt, element, exponent, zero), ifNegative, loop.getResult(0));
}

Value ScalarEmitter::shift(Type element, Value x, Value count, bool isLeft) {
  Value last = constant(element, element.getIntOrFloatBitWidth() - 1);
  Value limited = arith::MinUIOp::create(ir, count, last);
  if (!isLeft && !isUnsigned(element))
    return arith::ShRSIOp::create(ir, x, limited);
  Value shifted = isLeft ? Value(arith::ShLIOp::create(ir, x, limited))
                         : Value(arith::ShRUIOp::create(ir, x, limited));
  Value zero = constant(element, 0);
  return select(compare(Comparison::Eq, element, count, limited), shifted, zero);
}

/// From f32 or f64 to an integer.
Value ScalarEmitter::saturate(Value x, Type to) {
  Type from = x.getType();
  double limit = std::ldexp(1, static_cast<int>(to.getIntOrFloatBitWidth()) - !isUnsigned(to));
  Value isTooHigh = compare(Comparison::Ge, from, x, constant(ir.getFloatAttr(from, limit)));
  Value raised =
      combine(Combiner::Max, from, x, constant(ir.getFloatAttr(from, isUnsigned(to) ? 0 : -limit)));
  Value misfits = arith::OrIOp::create(ir, isTooHigh, compare(Comparison::Ne, from, x, x));
  Value safe = select(misfits, constant(from, 0), raised);
  Value integer = isUnsigned(to) ? Value(arith::FPToUIOp::create(ir, withoutSign(to), safe))
                                 : Value(arith::FPToSIOp::create(ir, to, safe));
  return select(isTooHigh, constant(getLimit(to, /*isHighest=*/true)), integer);
}

Value ScalarEmitter::convert(Value x, Type from, Type to) {
  if (withoutSign(from) == withoutSign(to))
    return x;
  if (to.isInteger(1))
    return compare(Comparison::Ne, from, x, constant(from, 0));
  unsigned fromWidth = from.getIntOrFloatBitWidth(), toWidth = to.getIntOrFloatBitWidth();
  if (isa<FloatType>(from)) {
    if (fromWidth == 16 && (toWidth == 16 || to.isInteger()))
      return convert(convert(x, from, ir.getF32Type()), ir.getF32Type(), to);
    if (to.isInteger())
      return saturate(x, to);
    return toWidth > fromWidth ? Value(arith::ExtFOp::create(ir, to, x))
                               : Value(arith::TruncFOp::create(ir, to, x));
  }
  if (isa<FloatType>(to))
    return isUnsigned(from) ? Value(arith::UIToFPOp::create(ir, to, x))
                            : Value(arith::SIToFPOp::create(ir, to, x));
  if (toWidth < fromWidth)
    return arith::TruncIOp::create(ir, withoutSign(to), x);
  return isUnsigned(from) ? Value(arith::ExtUIOp::create(ir, withoutSign(to), x))
                          : Value(arith::ExtSIOp::create(ir, withoutSign(to), x));
}

Value ScalarEmitter::apply(Operation *elementwise, ValueRange x) {
  Type element = getElementTypeOrSelf(elementwise->getOperand(0));
  if (StringRef twin = findTwin(elementwise); !twin.empty() && element.isFloat())
    return ir.create(OperationState(ir.getLoc(), twin, x, element))->getResult(0);
  return TypeSwitch<Operation *, Value>(elementwise)
      .Case([&](AddOp) { return combine(Combiner::Sum, element, x[0], x[1]); })
      .Case([&](SubOp) { return byKind<arith::SubFOp, arith::SubIOp>(element, x[0], x[1]); })
      .Case([&](MulOp) { return combine(Combiner::Product, element, x[0], x[1]); })
      .Case([&](DivOp) { return divide(element, x[0], x[1], /*isRemainder=*/false); })
      .Case([&](RemOp) { return divide(element, x[0], x[1], /*isRemainder=*/true); })
      .Case([&](PowOp) { return power(element, x[0], x[1]); })
      .Case([&](MaxOp) { return combine(Combiner::Max, element, x[0], x[1]); })
      .Case([&](MinOp) { return combine(Combiner::Min, element, x[0], x[1]); })
      .Case([&](NegOp) { return negate(element, x[0]); })
      .Case([&](AbsOp) { return absolute(element, x[0]); })
      .Case([&](AndOp) { return arith::AndIOp::create(ir, x[0], x[1]); })
      .Case([&](OrOp) { return arith::OrIOp::create(ir, x[0], x[1]); })
      .Case([&](XorOp) { return arith::XOrIOp::create(ir, x[0], x[1]); })
      .Case([&](NotOp) { return arith::XOrIOp::create(ir, x[0], constant(element, -1)); })
      .Case([&](ShiftLeftOp) { return shift(element, x[0], x[1], /*isLeft=*/true); })
      .Case([&](ShiftRightOp) { return shift(element, x[0], x[1], /*isLeft=*/false); })
      .Case([&](CompareOp op) { return compare(op.getPredicate(), element, x[0], x[1]); })
      .Case([&](SelectOp) { return select(x[0], x[1], x[2]); })
      .Case([&](CastOp op) { return convert(x[0], element, op.getType().getElementType()); })
      .Default(Value());
}

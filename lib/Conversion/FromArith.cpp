// Scalar ops of the arith and math dialects, applied to whole tensors.

#include "FromArith.h"

#include "Twins.h"

#include "gk/Dialect/BitOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace gk;

bool gk::isRealElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return type.isSignlessInteger(1) ||
           (!integer.isSigned() && llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()));
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

static Type unsignedType(Type element) {
  if (element.isInteger(1))
    return element;
  return IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth(),
                          IntegerType::Unsigned);
}

Tensor gk::asUnsigned(Tensor x) { return cast(x, unsignedType(x.getElementType())); }

static Tensor isNan(Tensor x) { return notEqual(x, x); }

static Tensor truncate(Tensor x) {
  Tensor up = ceil(x), down = floor(x);
  return select(x < 0, up, down);
}

static Tensor roundHalfAway(Tensor x) {
  Tensor whole = truncate(x);
  Tensor up = ceil(x), down = floor(x);
  Tensor away = select(x < 0, down, up);
  return select(abs(x - whole) >= 0.5, away, whole);
}

/// The reciprocal tells -0 from 0. A NaN counts as positive.
static Tensor copySign(Tensor magnitude, Tensor sign) {
  Tensor size = abs(magnitude), isBelow = sign < 0;
  Tensor isNegative = isBelow | (1 / sign < 0);
  return select(isNegative, -size, size);
}

static Tensor applyTwin(StringRef name, ArrayRef<Tensor> x) {
  gk::Builder &build = x[0].getBuilder();
  SmallVector<Tensor, 3> operands(x);
  if (x.size() > 1)
    operands = build.broadcast(llvm::to_vector_of<Operand>(x));
  OperationState state(build.getLoc(), name,
                       llvm::map_to_vector(operands, std::mem_fn(&Tensor::getValue)),
                       operands[0].getType());
  return build.tensor(build.getOpBuilder().create(state)->getResult(0));
}

/// A NaN operand gives way to the other.
static Tensor extremeNumber(Tensor a, Tensor b, Tensor (*extreme)(Operand, Operand)) {
  Tensor first = select(isNan(a), b, a);
  return extreme(first, select(isNan(b), a, b));
}

static Tensor compareFloats(arith::CmpFPredicate predicate, Tensor a, Tensor b) {
  using enum arith::CmpFPredicate;
  switch (predicate) {
  case OEQ:
    return equal(a, b);
  case OGT:
    return a > b;
  case OGE:
    return a >= b;
  case OLT:
    return a < b;
  case OLE:
    return a <= b;
  case UNE:
    return notEqual(a, b);
  case ONE: {
    Tensor isLess = a < b;
    return isLess | (a > b);
  }
  case UNO:
    return isNan(max(a, b));
  case AlwaysFalse:
    return a < a;
  case UEQ:
    return ~compareFloats(ONE, a, b);
  case UGT:
    return ~(a <= b);
  case UGE:
    return ~(a < b);
  case ULT:
    return ~(a >= b);
  case ULE:
    return ~(a > b);
  case ORD:
    return ~compareFloats(UNO, a, b);
  case AlwaysTrue:
    return ~(a < a);
  }
  llvm_unreachable("an unknown predicate");
}

static Tensor compareIntegers(arith::CmpIPredicate predicate, Tensor a, Tensor b) {
  using enum Comparison;
  constexpr std::array relations{Eq, Ne, Lt, Le, Gt, Ge, Lt, Le, Gt, Ge};
  if (predicate >= arith::CmpIPredicate::ult) {
    a = asUnsigned(a);
    b = asUnsigned(b);
  }
  return compare(relations[static_cast<size_t>(predicate)], a, b);
}

/// Whether the op reads its integer operands as unsigned.
static bool isUnsignedOp(Operation *op) {
  return isa<arith::DivUIOp, arith::RemUIOp, arith::MaxUIOp, arith::MinUIOp, arith::ShRUIOp,
             arith::ExtUIOp, arith::UIToFPOp, arith::IndexCastUIOp>(op);
}

/// Whether the op does to an i1 what gk does, for which true is 1 and not -1.
static bool takesBooleans(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return compare.getPredicate() <= arith::CmpIPredicate::ne ||
           compare.getPredicate() >= arith::CmpIPredicate::ult;
  return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp, arith::MaxUIOp,
             arith::MinUIOp, arith::ExtUIOp, arith::UIToFPOp, arith::IndexCastUIOp>(op);
}

/// Whether gk's formula has all that the op's attributes ask for. Flags only permit more results.
static bool honoursAttributes(Operation *op) {
  return llvm::all_of(op->getAttrDictionary(), [&](NamedAttribute attribute) {
    StringRef name = attribute.getName();
    if (auto mode = dyn_cast<arith::RoundingModeAttr>(attribute.getValue());
        mode && name == "roundingmode")
      return mode.getValue() == arith::RoundingMode::to_nearest_even;
    return op->getDiscardableAttr(name) ||
           llvm::is_contained<StringRef>({"predicate", "fastmath", "overflowFlags", "isExact"},
                                         name);
  });
}

static Tensor applyFormula(Operation *op, ArrayRef<Tensor> x, Type result) {
  if (StringRef twin = findTwin(op); !twin.empty() && isa<math::MathDialect>(op->getDialect()))
    return applyTwin(twin, x);
  auto narrow = [&](auto) { return result.isInteger(1) ? x[0] & 1 : x[0]; };
  return TypeSwitch<Operation *, Tensor>(op)
      .Case<arith::AddFOp, arith::AddIOp>([&](auto) { return x[0] + x[1]; })
      .Case<arith::SubFOp, arith::SubIOp>([&](auto) { return x[0] - x[1]; })
      .Case<arith::MulFOp, arith::MulIOp>([&](auto) { return x[0] * x[1]; })
      .Case<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>([&](auto) { return x[0] / x[1]; })
      .Case<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>([&](auto) { return x[0] % x[1]; })
      .Case<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(
          [&](auto) { return max(x[0], x[1]); })
      .Case<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(
          [&](auto) { return min(x[0], x[1]); })
      .Case([&](arith::MaxNumFOp) { return extremeNumber(x[0], x[1], max); })
      .Case([&](arith::MinNumFOp) { return extremeNumber(x[0], x[1], min); })
      .Case([&](arith::NegFOp) { return -x[0]; })
      .Case([&](arith::AndIOp) { return x[0] & x[1]; })
      .Case([&](arith::OrIOp) { return x[0] | x[1]; })
      .Case([&](arith::XOrIOp) { return x[0] ^ x[1]; })
      .Case([&](arith::ShLIOp) { return x[0] << x[1]; })
      .Case<arith::ShRSIOp, arith::ShRUIOp>([&](auto) { return x[0] >> x[1]; })
      .Case([&](arith::CmpFOp op) { return compareFloats(op.getPredicate(), x[0], x[1]); })
      .Case([&](arith::CmpIOp op) { return compareIntegers(op.getPredicate(), x[0], x[1]); })
      .Case([&](arith::SelectOp) { return select(x[0], x[1], x[2]); })
      .Case<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::ExtUIOp, arith::SIToFPOp,
            arith::UIToFPOp>([&](auto) { return x[0]; })
      .Case<arith::TruncIOp, arith::IndexCastOp, arith::IndexCastUIOp>(narrow)
      .Case([&](arith::FPToSIOp) { return result.isInteger(1) ? truncate(x[0]) : x[0]; })
      .Case([&](arith::FPToUIOp) {
        return result.isInteger(1) ? truncate(x[0]) : cast(x[0], unsignedType(result));
      })
      .Case([&](arith::BitcastOp) {
        return x[0].getBuilder().create<BitcastOp>(x[0].getType().clone(result), x[0].getValue());
      })
      .Case([&](UnrealizedConversionCastOp) {
        // Lowerings to linalg mark with these where an integer loses or regains its sign.
        bool keepsBits = x.size() == 1 && result.isInteger() &&
                         x[0].getElementType().isInteger(result.getIntOrFloatBitWidth());
        return keepsBits ? x[0] : Tensor();
      })
      .Case<math::AbsFOp, math::AbsIOp>([&](auto) { return abs(x[0]); })
      .Case<math::PowFOp, math::IPowIOp>([&](auto) { return pow(x[0], x[1]); })
      .Case([&](math::FPowIOp op) {
        Tensor base = x[0].getBuilder().widen(x[0].getValue());
        Tensor power = pow(base, cast(x[1], base.getElementType()));
        // An odd exponent past 2^24 becomes an even f32.
        if (APInt n; matchPattern(op.getRhs(), m_ConstantInt(&n)) && n.isSignedIntN(25))
          return power;
        Tensor isOdd = notEqual(x[1] & 1, 0);
        return select(isOdd, copySign(power, base), power);
      })
      .Case([&](math::TruncOp) { return truncate(x[0]); })
      .Case([&](math::RoundOp) { return roundHalfAway(x[0]); })
      .Case([&](math::Exp2Op) { return pow(2, x[0]); })
      .Case([&](math::CopySignOp) { return copySign(x[0], x[1]); })
      .Case([&](math::IsNaNOp) { return isNan(x[0]); })
      .Case([&](math::IsInfOp) { return equal(abs(x[0]), HUGE_VAL); })
      .Case([&](math::IsFiniteOp) { return abs(x[0]) < HUGE_VAL; })
      .Default(Tensor());
}

Tensor gk::liftScalarOp(Operation *op, ArrayRef<Tensor> operands) {
  Type result = op->getResult(0).getType();
  if (result.isIndex())
    result = IntegerType::get(op->getContext(), 64);
  bool hasBooleans = llvm::any_of(op->getOperandTypes(), [](Type t) { return t.isInteger(1); });
  if (!isRealElement(result) || (hasBooleans && !takesBooleans(op)) || !honoursAttributes(op))
    return {};
  SmallVector<Tensor, 3> x(operands);
  if (isUnsignedOp(op))
    llvm::transform(x, x.begin(), asUnsigned);
  Tensor value = applyFormula(op, x, result);
  return value ? cast(value, result) : value;
}

Attribute gk::findSplat(Tensor x) {
  Value value = x.getValue();
  while (value.getDefiningOp() && isView(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  SplatElementsAttr splat;
  return matchPattern(value, m_Constant(&splat)) ? splat.getSplatValue<Attribute>() : nullptr;
}

bool gk::isIdentity(Combiner combiner, Tensor x) {
  Attribute number = findSplat(x);
  if (!number)
    return false;
  if (combiner == Combiner::Sum)
    return matchPattern(number, m_AnyZeroFloat()) || matchPattern(number, m_Zero());
  if (combiner == Combiner::Product)
    return matchPattern(number, m_OneFloat()) || matchPattern(number, m_One());
  if (APInt bits; !isUnsigned(x.getElementType()) && matchPattern(number, m_ConstantInt(&bits)))
    return combiner == Combiner::Max ? bits.isMinSignedValue() : bits.isMaxSignedValue();
  return matchPattern(number, combiner == Combiner::Max ? m_NegInfFloat() : m_PosInfFloat());
}

Tensor gk::accumulate(Combiner combiner, Tensor start, Tensor total) {
  if (isIdentity(combiner, start))
    return total;
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return combiner == Combiner::Sum ? start + total : start * total;
  return combiner == Combiner::Max ? max(start, total) : min(start, total);
}

/// A maximum or minimum that skips NaN, and so is `start` where there is nothing else.
static Tensor reduceNumbers(Combiner combiner, Tensor start, Tensor x, const Axes &axes) {
  bool isMax = combiner == Combiner::Max;
  Tensor isNumber = equal(x, x);
  Tensor total = reduce(combiner, select(isNumber, x, isMax ? -HUGE_VAL : HUGE_VAL), axes);
  if (auto number = dyn_cast_or_null<FloatAttr>(findSplat(start));
      number && !number.getValue().isNaN())
    return accumulate(combiner, start, total);
  total = isMax ? extremeNumber(start, total, max) : extremeNumber(start, total, min);
  return select(reduceMax(isNumber, axes), total, start);
}

static std::optional<Combiner> findCombiner(Operation *op) {
  bool isBoolean = op->getResult(0).getType().isInteger(1);
  if (isBoolean && !takesBooleans(op))
    return std::nullopt;
  if (isa<arith::AddFOp, arith::AddIOp>(op))
    return Combiner::Sum;
  if (isa<arith::MulFOp, arith::MulIOp>(op))
    return Combiner::Product;
  if (isa<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(op) ||
      (isBoolean && isa<arith::OrIOp>(op)))
    return Combiner::Max;
  if (isa<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(op) ||
      (isBoolean && isa<arith::AndIOp>(op)))
    return Combiner::Min;
  return std::nullopt;
}

std::optional<Combiner> gk::findSignedCombiner(Operation *op) {
  return isUnsignedOp(op) ? std::nullopt : findCombiner(op);
}

Tensor gk::liftReduction(Operation *op, Tensor start, Tensor x, const Axes &axes) {
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op))
    return reduceNumbers(isa<arith::MaxNumFOp>(op) ? Combiner::Max : Combiner::Min, start, x, axes);
  Type element = x.getElementType();
  std::optional<Combiner> combiner = findCombiner(op);
  if (!combiner)
    return {};
  if (isUnsignedOp(op)) {
    start = asUnsigned(start);
    x = asUnsigned(x);
  }
  return cast(accumulate(*combiner, start, reduce(*combiner, x, axes)), element);
}

// Folds elementwise ops, only where the result has the bits that running the op would give.

#include "OpSupport.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;
using llvm::APSInt;

static APSInt integerOf(Attribute element) {
  auto integer = cast<IntegerAttr>(element);
  return APSInt(integer.getValue(), isUnsigned(integer.getType()));
}

template <typename Number>
static bool holds(Comparison predicate, const Number &a, const Number &b) {
  switch (predicate) {
  case Comparison::Eq:
    return a == b;
  case Comparison::Ne:
    return a != b;
  case Comparison::Lt:
    return a < b;
  case Comparison::Le:
    return a <= b;
  case Comparison::Gt:
    return a > b;
  case Comparison::Ge:
    return a >= b;
  }
  llvm_unreachable("every comparison is handled");
}

static Attribute convert(APFloat x, Type type) {
  bool ignored = false;
  if (auto floatType = dyn_cast<FloatType>(type)) {
    x.convert(floatType.getFloatSemantics(), APFloat::rmNearestTiesToEven, &ignored);
    return FloatAttr::get(type, x);
  }
  if (type.isInteger(1))
    return BoolAttr::get(type.getContext(), !x.isZero());
  APSInt integer(type.getIntOrFloatBitWidth(), isUnsigned(type));
  x.convertToInteger(integer, APFloat::rmTowardZero, &ignored); // Saturates, and NaN gives 0.
  return IntegerAttr::get(type, integer);
}

static Attribute convert(const APSInt &x, Type type) {
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat result(floatType.getFloatSemantics());
    result.convertFromAPInt(x, x.isSigned(), APFloat::rmNearestTiesToEven);
    return FloatAttr::get(type, result);
  }
  if (type.isInteger(1))
    return BoolAttr::get(type.getContext(), !x.isZero());
  return IntegerAttr::get(type, x.extOrTrunc(type.getIntOrFloatBitWidth()));
}

Attribute gk::convertElement(Attribute number, Type type) {
  if (auto real = dyn_cast<FloatAttr>(number))
    return convert(real.getValue(), type);
  return convert(integerOf(number), type);
}

static std::optional<APFloat> compute(Operation *op, const APFloat &a, const APFloat &b) {
  return TypeSwitch<Operation *, std::optional<APFloat>>(op)
      .Case([&](AddOp) { return a + b; })
      .Case([&](SubOp) { return a - b; })
      .Case([&](MulOp) { return a * b; })
      .Case([&](DivOp) { return a / b; })
      .Case([&](MaxOp) { return llvm::maximum(a, b); })
      .Case([&](MinOp) { return llvm::minimum(a, b); })
      .Case([&](NegOp) { return -a; })
      .Case([&](AbsOp) { return llvm::abs(a); })
      .Default(std::nullopt);
}

static std::optional<APInt> compute(Operation *op, const APSInt &a, const APSInt &b) {
  return TypeSwitch<Operation *, std::optional<APInt>>(op)
      .Case([&](AddOp) { return a + b; })
      .Case([&](SubOp) { return a - b; })
      .Case([&](MulOp) { return a * b; })
      .Case([&](DivOp) { return b.isZero() ? b : a / b; })
      .Case([&](RemOp) { return b.isZero() ? b : a % b; })
      .Case([&](MaxOp) { return std::max(a, b); })
      .Case([&](MinOp) { return std::min(a, b); })
      .Case([&](NegOp) { return -a; })
      .Case([&](AbsOp) { return a.isNegative() ? -a : a; })
      .Case([&](AndOp) { return a & b; })
      .Case([&](OrOp) { return a | b; })
      .Case([&](XorOp) { return a ^ b; })
      .Case([&](NotOp) { return ~a; })
      .Default(std::nullopt);
}

template <typename ResultAttr, typename Number>
static Attribute evaluate(Operation *op, const Number &a, const Number &b) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  if (auto compare = dyn_cast<CompareOp>(op))
    return BoolAttr::get(op->getContext(), holds(compare.getPredicate(), a, b));
  if (isa<CastOp>(op))
    return convert(a, type);
  auto result = compute(op, a, b);
  return result ? ResultAttr::get(type, *result) : Attribute();
}

/// One element of the result, or null for an op that is not folded.
static Attribute evaluate(Operation *op, ArrayRef<Attribute> operands) {
  if (isa<SelectOp>(op))
    return operands[integerOf(operands[0]).isZero() ? 2 : 1];
  if (auto first = dyn_cast<FloatAttr>(operands.front()))
    return evaluate<FloatAttr>(op, first.getValue(), cast<FloatAttr>(operands.back()).getValue());
  return evaluate<IntegerAttr>(op, integerOf(operands.front()), integerOf(operands.back()));
}

static Attribute foldConstants(Operation *op, ArrayRef<Attribute> operands) {
  auto isReal = [](Type type) { return getElementTypeOrSelf(type).isIntOrFloat(); };
  RankedTensorType type = tensorType(op->getResult(0));
  if (!llvm::all_of(operands, llvm::IsaAndPresentPred<DenseElementsAttr>) || !isReal(type) ||
      !llvm::all_of(op->getOperandTypes(), isReal) || type.getNumElements() == 0)
    return {};
  auto resultAt = [&](ShapeRef index) {
    return evaluate(op, llvm::map_to_vector(operands, [&](Attribute operand) {
                      return elementAt(cast<DenseElementsAttr>(operand), index);
                    }));
  };
  Attribute first = resultAt(Shape(type.getRank()));
  if (!first)
    return {};
  if (llvm::all_of(operands, llvm::IsaPred<SplatElementsAttr>))
    return DenseElementsAttr::get(type, first);
  return foldByIndex(type, resultAt);
}

/// The operand that the op leaves unchanged. For floats, x + 0 and x * 0 are no such cases.
static Value foldIdentity(Operation *op, ArrayRef<Attribute> operands) {
  auto is = [&](unsigned operand, auto floatPattern, auto integerPattern) {
    return isa_and_present<SplatElementsAttr>(operands[operand]) &&
           (matchPattern(operands[operand], floatPattern) ||
            matchPattern(operands[operand], integerPattern));
  };
  Value first = op->getOperand(0);
  auto skip = [&](auto floatIdentity, auto integerIdentity) -> Value {
    if (is(1, floatIdentity, integerIdentity))
      return first;
    bool skipsFirst = op->hasTrait<trait::Commutative>() && is(0, floatIdentity, integerIdentity);
    return skipsFirst ? op->getOperand(1) : Value();
  };
  if (Operation *inner = first.getDefiningOp();
      inner && inner->getName() == op->getName() && op->hasTrait<trait::SelfInverse>())
    return inner->getOperand(0);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](AddOp) { return skip(m_NegZeroFloat(), m_Zero()); })
      .Case([&](SubOp) { return skip(m_PosZeroFloat(), m_Zero()); })
      .Case([&](MulOp) { return skip(m_OneFloat(), m_One()); })
      .Case([&](DivOp) { return skip(m_OneFloat(), m_One()); })
      .Case([&](CastOp op) { return first.getType() == op.getType() ? first : Value(); })
      .Case([&](SelectOp op) -> Value {
        auto condition = dyn_cast_or_null<SplatElementsAttr>(operands[0]);
        return condition ? op.getOperand(condition.getSplatValue<bool>() ? 1 : 2) : Value();
      })
      .Default(Value());
}

OpFoldResult gk::detail::foldElementwise(Operation *op, ArrayRef<Attribute> operands) {
  if (Attribute constant = foldConstants(op, operands))
    return constant;
  return foldIdentity(op, operands);
}

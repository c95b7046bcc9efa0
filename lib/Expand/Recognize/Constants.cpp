// Reads stored constants, and does the arithmetic that exporters leave on single numbers.

#include "Constants.h"

#include "Dialect/Resources.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace gk::recognition {

bool Number::isCloseTo(Number other) const {
  constexpr double ownRounding = 0x1p-50;
  double tolerance = (error + other.error + ownRounding) * std::abs(value);
  return value == other.value || (isScale() && std::abs(value - other.value) <= tolerance);
}

double roundTo(Type element, double value) {
  auto real = dyn_cast<FloatType>(element);
  if (!real)
    return value;
  APFloat rounded(value);
  bool isInexact = false;
  rounded.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven, &isInexact);
  return rounded.convertToDouble();
}

/// A narrow type rounds once. In a wide one, people also write too few digits.
static Number withRounding(Type element, Number number) {
  auto real = dyn_cast<FloatType>(element);
  int exponent = 0;
  number.value = roundTo(element, number.value);
  if (real && number.isScale() && std::abs(std::frexp(number.value, &exponent)) != 0.5) {
    double unit = std::ldexp(1, -static_cast<int>(real.getFPMantissaWidth()));
    number.error = std::max(number.error, real.getWidth() < 32 ? unit : 8 * unit);
  }
  return number;
}

StoredData::StoredData(Value value) {
  ElementsAttr elements;
  if (!matchPattern(value, m_Constant(&elements)) || !elements.getElementType().isIntOrFloat())
    return;
  type = elements.getShapedType();
  dense = dyn_cast<DenseElementsAttr>(elements);
  // A dense attribute packs i1 into bits.
  if (std::ssize(getRawBytes(elements)) == getCount() * getElementBytes(type.getElementType()))
    bytes = getRawBytes(elements);
}

double StoredData::operator[](int64_t offset) const {
  Type element = type.getElementType();
  auto real = dyn_cast<FloatType>(element);
  APInt bits;
  if (bytes.empty()) {
    bits = real ? dense.getValues<APFloat>()[offset].bitcastToAPInt()
                : dense.getValues<APInt>()[offset];
  } else {
    uint64_t raw = 0;
    int64_t width = getElementBytes(element);
    std::memcpy(&raw, &bytes[offset * width], width);
    bits = APInt(element.getIntOrFloatBitWidth(), raw, /*isSigned=*/false, /*implicitTrunc=*/true);
  }
  return real ? APFloat(real.getFloatSemantics(), bits).convertToDouble()
              : bits.roundToDouble(!isUnsigned(element));
}

bool StoredData::repeats(int64_t run, int64_t count) const {
  if (dense && dense.isSplat())
    return true;
  if (bytes.empty())
    return false;
  size_t runBytes = run * getElementBytes(type.getElementType()), groupBytes = runBytes * count;
  for (size_t first = 0; first < bytes.size(); first += groupBytes) {
    ArrayRef<char> group = bytes.slice(first, groupBytes);
    if (group.drop_front(runBytes) != group.drop_back(runBytes))
      return false;
  }
  return true;
}

bool Constants::repeats(Value tensor, int64_t run, int64_t count) {
  auto [entry, isNew] = repeating.try_emplace({tensor, run, count});
  if (isNew)
    entry->second = StoredData(tensor).repeats(run, count);
  return entry->second;
}

std::optional<Number> Constants::findNumber(Value tensor) {
  if (auto found = numbers.find(tensor); found != numbers.end())
    return found->second;
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  std::optional<Number> number = type ? evaluate(tensor) : std::nullopt;
  // A double does not hold every i64.
  if (number && type.getElementType().isInteger() && std::abs(number->value) >= 0x1p53)
    number.reset();
  if (number)
    number = withRounding(type.getElementType(), *number);
  return numbers[tensor] = number;
}

bool holds(Comparison predicate, double lhs, double rhs) {
  bool isBelow = std::isless(lhs, rhs), isEqual = lhs == rhs, isAbove = std::isgreater(lhs, rhs);
  std::array answers{isEqual, !isEqual, isBelow, isBelow || isEqual, isAbove, isAbove || isEqual};
  return answers[static_cast<size_t>(predicate)];
}

static std::optional<Number> computeReal(Operation *op, ArrayRef<Number> x) {
  return TypeSwitch<Operation *, std::optional<Number>>(op)
      .Case([&](CastOp) { return x[0]; })
      .Case([&](NegOp) { return x[0] * Number{-1}; })
      .Case([&](MulOp) { return x[0] * x[1]; })
      .Case([&](DivOp) { return x[0] * x[1].toPower(-1); })
      .Case([&](SqrtOp) { return Number{std::sqrt(x[0].value), x[0].error}; })
      .Case([&](RsqrtOp) { return Number{1 / std::sqrt(x[0].value), x[0].error}; })
      .Case([&](PowOp) { return x[0].toPower(x[1].value); })
      .Case([&](AddOp) { return Number{x[0].value + x[1].value}; })
      .Case([&](SubOp) { return Number{x[0].value - x[1].value}; })
      .Default([](Operation *) { return std::nullopt; });
}

/// Exporters take a size out of a shape, whose other sizes may be dynamic.
std::optional<Number> Constants::findElement(Value vector, int64_t place) {
  if (StoredData data(vector); data)
    return Number{data[place]};
  if (auto concat = vector.getDefiningOp<ConcatOp>()) {
    for (Value part : concat->getOperands()) {
      if (place < shapeOf(part)[0])
        return findNumber(part);
      place -= shapeOf(part)[0];
    }
  }
  return findNumber(vector);
}

std::optional<Number> Constants::evaluate(Value tensor) {
  if (StoredData data(tensor); data) {
    bool isSplat = data.getCount() > 0 && data.repeats(1, data.getCount());
    return isSplat ? std::optional(Number{data[0]}) : std::nullopt;
  }
  Operation *op = tensor.getDefiningOp();
  if (!op || !isa_and_present<GkDialect>(op->getDialect()) || op->getNumOperands() == 0 ||
      !getElementTypeOrSelf(tensor).isIntOrFloat())
    return std::nullopt;
  if (auto fromSize = dyn_cast<FromSizeOp>(op)) {
    Extent size = sizes.getSize(fromSize.getSize());
    auto value = static_cast<double>(size.getConstant());
    return size.isStatic() ? std::optional(Number{value}) : std::nullopt;
  }
  if (auto slice = dyn_cast<SliceOp>(op); slice && shapeOf(tensor) == ShapeRef(1) &&
                                          slice.getStarts()[0] >= 0 &&
                                          slice.getInput().getType().hasStaticShape())
    return findElement(slice.getInput(), slice.getStarts()[0]);
  if (isView(op))
    return findNumber(op->getOperand(0));
  if (!op->hasTrait<Elementwise>() && !op->hasTrait<Composite>())
    return std::nullopt;

  SmallVector<Number, 3> x;
  for (Value operand : op->getOperands()) {
    std::optional<Number> number = findNumber(operand);
    if (!number)
      return std::nullopt;
    x.push_back(*number);
  }
  if (Value unfolded = unfolder.unfold(tensor))
    return findNumber(unfolded);
  if (auto compare = dyn_cast<CompareOp>(op))
    return Number{holds(compare.getPredicate(), x[0].value, x[1].value) ? 1.0 : 0.0};
  if (isa<SelectOp>(op))
    return x[x[0].value != 0 ? 1 : 2];
  return getElementTypeOrSelf(tensor).isFloat() ? computeReal(op, x) : std::nullopt;
}

} // namespace gk::recognition

// Interval arithmetic, in doubles.

#include "Ranges.h"

#include "Dialect/Resources.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/CodeOps.h"
#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/ShapeOps.h"
#include "gk/Dialect/SortingOps.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

constexpr ElementRange anyNumber{-INFINITY, INFINITY, /*mayBeNan=*/true};

ElementRange ElementRange::of(Type element) {
  if (!element.isInteger())
    return anyNumber;
  double count = std::ldexp(1, static_cast<int>(element.getIntOrFloatBitWidth()));
  return isUnsigned(element) ? ElementRange{0, count - 1} : ElementRange{-count / 2, count / 2 - 1};
}

ElementRange ElementRange::ofWholeNumbers(Type element) {
  auto real = dyn_cast<FloatType>(element);
  if (!real)
    return of(element);
  double largest = std::ldexp(1, static_cast<int>(real.getFPMantissaWidth())) - 1;
  return {-largest, largest};
}

static ElementRange unite(ElementRange a, ElementRange b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.mayBeNan || b.mayBeNan};
}

static ElementRange negate(ElementRange a) { return {-a.high, -a.low, a.mayBeNan}; }

static ElementRange takeLarger(ElementRange a, ElementRange b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high), a.mayBeNan || b.mayBeNan};
}

static ElementRange takeSmaller(ElementRange a, ElementRange b) {
  return negate(takeLarger(negate(a), negate(b)));
}

/// For a function that is monotonic in each argument.
template <typename Function>
static ElementRange atCorners(ElementRange a, ElementRange b, Function function) {
  if (!a.isFinite() || !b.isFinite())
    return anyNumber;
  auto [low, high] = std::minmax({function(a.low, b.low), function(a.low, b.high),
                                  function(a.high, b.low), function(a.high, b.high)});
  return {low, high};
}

/// What exact results in `exact` become in an element type, in which integers wrap.
static ElementRange store(ElementRange exact, Type element) {
  if (auto real = dyn_cast<FloatType>(element)) {
    auto round = [&](double x) {
      APFloat number(x);
      bool isInexact = false;
      number.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven, &isInexact);
      return number.convertToDouble();
    };
    return {round(exact.low), round(exact.high), exact.mayBeNan};
  }
  if (!exact.isWithin(ElementRange::of(element)) || !exact.isWithin({-0x1p53, 0x1p53}))
    return ElementRange::of(element);
  return {std::trunc(exact.low), std::trunc(exact.high)};
}

/// Tests only whether each number is finite, by its exponent's bits, which is as fast as a copy.
static ElementRange scanWeight(ElementsAttr constant) {
  auto real = dyn_cast<FloatType>(constant.getElementType());
  ArrayRef<char> bytes = getRawBytes(constant);
  if (!real || real.getWidth() < 16 || bytes.empty())
    return anyNumber;
  const llvm::fltSemantics &format = real.getFloatSemantics();
  unsigned width = real.getWidth() / 8;
  uint64_t exponent = APFloat::getInf(format).bitcastToAPInt().getHiBits(16).getZExtValue();
  for (const char *next = bytes.begin(), *end = bytes.end(); next != end; next += width) {
    uint16_t top = 0;
    std::memcpy(&top, next + width - 2, 2);
    if ((top & exponent) == exponent)
      return anyNumber;
  }
  double largest = APFloat::getLargest(format).convertToDouble();
  return {-largest, largest};
}

static ElementRange scanConstant(ElementsAttr constant, Weights weights) {
  Type element = constant.getElementType();
  // A mask may be large, but the range of a quantised weight says little more than its type.
  int64_t mostElements = element.isInteger(8) ? 1 << 12 : 1 << 18;
  if (!isa<SplatElementsAttr>(constant) && constant.getNumElements() > mostElements)
    return weights == Weights::Read ? scanWeight(constant) : anyNumber;
  DenseElementsAttr dense = element.isIntOrFloat() ? toDense(constant) : nullptr;
  if (!dense || dense.empty())
    return anyNumber;
  ElementRange range{INFINITY, -INFINITY};
  auto include = [&](auto values, auto toDouble) {
    for (int64_t index = dense.isSplat() ? 0 : dense.size() - 1; index >= 0; --index) {
      double x = toDouble(values[index]);
      range = {std::fmin(range.low, x), std::fmax(range.high, x), range.mayBeNan || std::isnan(x)};
    }
  };
  if (element.isF32())
    include(dense.getValues<float>(), std::identity());
  else if (element.isFloat())
    include(dense.getValues<APFloat>(), [](const APFloat &x) { return x.convertToDouble(); });
  else
    include(dense.getValues<APInt>(),
            [&](const APInt &x) { return x.roundToDouble(!isUnsigned(element)); });
  return range.low <= range.high ? range : anyNumber;
}

static double getAxisLength(Value tensor, int64_t axis) {
  ShapeRef shape = tensorType(tensor).getShape();
  int64_t size = shape[axis < 0 ? axis + std::ssize(shape) : axis];
  return ShapedType::isStatic(size) ? static_cast<double>(size) : INFINITY;
}

namespace {

class RangeFinder {
public:
  RangeFinder(Weights weights, int &opsLeft) : weights(weights), opsLeft(opsLeft) {}

  ElementRange find(Value value) {
    Type element = getElementTypeOrSelf(value);
    if (auto found = known.find(value); found != known.end())
      return found->second;
    auto result = dyn_cast<OpResult>(value);
    if (!result || element.isInteger(1) || --opsLeft < 0)
      return ElementRange::of(element);
    // The extreme of two integers cannot wrap, and may have one useful bound.
    ElementRange range = derive(result);
    bool isKept = element.isInteger() && isa<MaxOp, MinOp>(result.getOwner());
    return known[value] = isKept ? range : store(range, element);
  }

private:
  ElementRange derive(OpResult result) {
    Operation *op = result.getOwner();
    auto at = [&](unsigned index) { return find(op->getOperand(index)); };
    auto both = [&](auto function) {
      ElementRange lhs = at(0);
      return atCorners(lhs, at(1), function);
    };
    auto rising = [&](double (*function)(double)) {
      return ElementRange{function(at(0).low), function(at(0).high), at(0).mayBeNan};
    };
    if (op->getNumOperands() > 0 &&
        (isView(op) || isa<SplitOp, StridedSliceOp, FlattenOp, ExpandOp, ExpandAsOp, ExpandDimsOp,
                           SqueezeOp, CastOp>(op)))
      return at(0);
    return TypeSwitch<Operation *, ElementRange>(op)
        .Case([&](ConstantOp op) { return scanConstant(op.getValue(), weights); })
        .Case([&](IotaOp op) { return ElementRange{0, getAxisLength(result, op.getAxis()) - 1}; })
        .Case(
            [&](UnrealizedConversionCastOp) { return op->hasAttr("gk.seam") ? at(0) : anyNumber; })
        .Case<ConcatOp, StackOp, PadOp>([&](auto) {
          ElementRange range = at(0);
          for (Value operand : op->getOperands())
            range = unite(range, find(operand));
          return range;
        })
        .Case<GatherOp, TakeOp, GatherElementsOp, GatherNdOp>(
            [&](auto) { return unite(at(0), {0, 0}); })
        .Case([&](CheckIndexOp op) { return findChecked(op); })
        .Case([&](SelectOp op) {
          ElementRange onTrue = findBranch(op, true);
          return unite(onTrue, findBranch(op, false));
        })
        .Case([&](AddOp) { return both(std::plus<>()); })
        .Case([&](SubOp) { return both(std::minus<>()); })
        .Case([&](MulOp) { return both(std::multiplies<>()); })
        .Case([&](DivOp) { return at(1).low > 0 ? both(std::divides<>()) : anyNumber; })
        .Case([&](RemOp) {
          double most = at(1).high;
          return at(0).isFinite() && at(1).isFinite() && at(1).low > 0
                     ? ElementRange{at(0).low < 0 ? -most : 0, most}
                     : anyNumber;
        })
        .Case([&](AndOp) { return at(1).low >= 0 ? ElementRange{0, at(1).high} : anyNumber; })
        .Case([&](XorOp) {
          ElementRange both = unite(at(0), at(1));
          return both.low >= 0 ? ElementRange{0, std::exp2(std::ceil(std::log2(both.high + 1))) - 1}
                               : anyNumber;
        })
        .Case([&](UnpackCodesOp op) {
          return ElementRange{0, static_cast<double>(op.getRadix() - 1)};
        })
        .Case([&](NegOp) { return negate(at(0)); })
        .Case([&](AbsOp) { return takeLarger(takeLarger(at(0), negate(at(0))), {0, 0}); })
        .Case([&](MaxOp) { return takeLarger(at(0), at(1)); })
        .Case([&](MinOp) { return takeSmaller(at(0), at(1)); })
        .Case([&](ReluOp) { return takeLarger(at(0), {0, 0}); })
        .Case([&](ClipOp op) {
          ElementRange range = op.getLow() ? takeLarger(at(0), find(op.getLow())) : at(0);
          return op.getHigh() ? takeSmaller(range, find(op.getHigh())) : range;
        })
        .Case([&](FloorOp) { return rising(std::floor); })
        .Case([&](CeilOp) { return rising(std::ceil); })
        .Case([&](RoundOp) { return rising(std::nearbyint); })
        .Case<TanhOp, ErfOp, SigmoidOp>([&](auto) { return ElementRange{-1, 1, at(0).mayBeNan}; })
        .Case([&](ReduceOp op) {
          double count = 1;
          for (int64_t axis : op.getAxes())
            count *= getAxisLength(op.getInput(), axis);
          return combine(op.getCombiner(), at(0), count);
        })
        .Case([&](ScanOp op) {
          return combine(op.getCombiner(), at(0), getAxisLength(result, op.getAxis()));
        })
        .Case([&](CumSumOp op) {
          return combine(Combiner::Sum, at(0), getAxisLength(result, op.getAxis()));
        })
        .Case([&](MatMulOp op) {
          return combine(Combiner::Sum, both(std::multiplies<>()), getAxisLength(op.getLhs(), -1));
        })
        .Case([&](ArgsortOp op) {
          return ElementRange{0, std::max(getAxisLength(op.getInput(), op.getAxis()) - 1, 0.0)};
        })
        .Case([&](ArgReduceOp op) {
          double count = getAxisLength(op.getInput(), op.getAxis());
          return result == op.getIndex() ? ElementRange{0, std::max(count - 1, 0.0)}
                                         : combine(op.getCombiner(), at(0), count);
        })
        .Default(anyNumber);
  }

  /// For up to `count` terms.
  static ElementRange combine(Combiner combiner, ElementRange term, double count) {
    if (count == 0 || std::isinf(count) || combiner == Combiner::Product)
      return anyNumber;
    return combiner == Combiner::Sum ? atCorners(term, {0, count}, std::multiplies<>()) : term;
  }

  ElementRange findChecked(CheckIndexOp op) {
    ElementRange given = find(op.getIndices());
    double size = 0;
    for (Value bound : op.getSizes()) {
      APInt number;
      if (!matchPattern(bound, m_ConstantInt(&number)))
        return given;
      size = std::max(size, number.signedRoundToDouble());
    }
    ElementRange valid{op.getFromEnd() ? -size : 0, size - 1};
    if (std::optional<int64_t> ignored = op.getIgnore())
      valid = unite(valid, {static_cast<double>(*ignored), static_cast<double>(*ignored)});
    valid = {std::max(valid.low, given.low), std::min(valid.high, given.high)};
    return size > 0 && valid.low <= valid.high ? valid : given;
  }

  /// Knows more of `i` in each branch of `i < n ? a : b`, as which indices count from the end.
  ElementRange findBranch(SelectOp op, bool holds) {
    Value branch = holds ? op.getOnTrue() : op.getOnFalse();
    auto test = op.getCondition().getDefiningOp<CompareOp>();
    if (!test || test.getPredicate() != Comparison::Lt ||
        !getElementTypeOrSelf(test.getLhs()).isInteger())
      return find(branch);
    ElementRange index = find(test.getLhs()), bound = find(test.getRhs());
    if (holds)
      index.high = std::clamp(bound.high - 1, index.low, index.high);
    else
      index.low = std::clamp(bound.low, index.low, index.high);
    RangeFinder within(weights, opsLeft);
    within.known[test.getLhs()] = index;
    return within.find(branch);
  }

  Weights weights;
  int &opsLeft;
  DenseMap<Value, ElementRange> known;
};

} // namespace

ElementRange gk::getRange(Value tensor, Weights weights) {
  int opsLeft = 96;
  return RangeFinder(weights, opsLeft).find(tensor);
}

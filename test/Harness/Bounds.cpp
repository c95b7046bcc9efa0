// Interval arithmetic, written as more ops of the graph for the interpreter to evaluate.
//
// Rounding keeps order, so an exactly rounded op needs no slack: it is applied to the ends of its
// operands' intervals. Only math functions and the order of a sum widen an interval.

#include "Bounds.h"

#include "gk/Dialect/Composite.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace gk::test {

static bool holdsFloats(Value value) { return getElementTypeOrSelf(value).isFloat(); }

/// Whether the elements of `value` depend on an op for which `test` holds.
static bool dependsOn(Value value, function_ref<bool(Operation *)> test) {
  SetVector<Value> reached;
  reached.insert(value);
  for (size_t i = 0; i < reached.size(); ++i) {
    Operation *op = reached[i].getDefiningOp();
    if (!op || !isa<TensorType>(reached[i].getType()))
      continue;
    if (test(op))
      return true;
    reached.insert_range(op->getOperands());
  }
  return false;
}

static bool isMathFunction(Operation *op) {
  return isa<ExpOp, Expm1Op, LogOp, Log1pOp, TanhOp, ErfOp, ErfcOp, RsqrtOp, SinOp, CosOp, AtanOp,
             PowOp>(op);
}

static bool combinesBy(Operation *op, Combiner combiner) {
  return op->getAttr("combiner") == CombinerAttr::get(op->getContext(), combiner);
}

static bool isUnorderedSum(Operation *op) {
  return isa<ReduceOp, ScanOp, ScatterOp>(op) && combinesBy(op, Combiner::Sum);
}

/// Whether the op may have several right results for the same operands. The generator takes
/// products only of 1 and -1.
static bool hasLatitude(Operation *op) {
  auto mayGiveEitherZero = [](Operation *earlier) {
    return isa<MaxOp, MinOp, ReduceOp, ScanOp, ScatterOp>(earlier);
  };
  return holdsFloats(op->getResult(0)) &&
         (isMathFunction(op) || isUnorderedSum(op) || isa<MatMulOp>(op) ||
          (isa<DivOp>(op) && dependsOn(op->getOperand(1), mayGiveEitherZero)));
}

bool isExact(Value value) { return !dependsOn(value, hasLatitude); }

namespace {

struct Interval {
  Tensor low, high;

  bool isPoint() const { return low.getValue() == high.getValue(); }
};

class Bounder {
public:
  explicit Bounder(Operation *terminator) : builder(OpBuilder(terminator), terminator->getLoc()) {}

  Interval get(Value value) {
    return intervals.lookup_or(value, Interval{builder.tensor(value), builder.tensor(value)});
  }

  LogicalResult visit(Operation *op) {
    if (isa<InfersShapes>(op))
      return op->emitOpError("has no bounds, so a call must state its results");
    if (!isa<TensorType>(op->getResult(0).getType()) || isExact(op->getResult(0)))
      return success();
    std::optional<Interval> interval = bound(op);
    if (!interval)
      return op->emitOpError("has no rule for operands that are not exact");
    // With one end infinite, a later op could give NaN within the interval and not at its ends.
    Tensor isUnknown = notEqual(interval->low, interval->high) &
                       ~(max(abs(interval->low), abs(interval->high)) < INFINITY);
    intervals[op->getResult(0)] = {select(isUnknown, NAN, interval->low),
                                   select(isUnknown, NAN, interval->high)};
    return success();
  }

private:
  /// A copy of the op, on the given ends of its operands.
  Tensor applyTo(Operation *op, Tensor Interval::*end) {
    IRMapping operands;
    for (Value operand : op->getOperands())
      operands.map(operand, (get(operand).*end).getValue());
    return builder.tensor(builder.getOpBuilder().clone(*op, operands)->getResult(0));
  }

  Interval boundRising(Operation *op) {
    return {applyTo(op, &Interval::low), applyTo(op, &Interval::high)};
  }

  static Interval hull(ArrayRef<Tensor> values) {
    Interval interval{values.front(), values.front()};
    for (Tensor value : values.drop_front())
      interval = {min(interval.low, value), max(interval.high, value)};
    return interval;
  }

  static double epsilonOf(Type element) {
    return std::ldexp(2.0, -static_cast<int>(llvm::cast<FloatType>(element).getFPMantissaWidth()));
  }

  /// 4 ULP and the rounding of the bound itself; f16 and bf16 are f32 results, rounded again.
  static Interval allowMathError(Interval y) {
    Type element = y.low.getElementType();
    double relative = (getElementBytes(element) == 2 ? 2 : 5) * epsilonOf(element);
    const llvm::fltSemantics &format = llvm::cast<FloatType>(element).getFloatSemantics();
    double absolute = 5 * APFloat::getSmallest(format).convertToDouble();
    return {y.low - (abs(y.low) * relative + absolute),
            y.high + (abs(y.high) * relative + absolute)};
  }

  /// An operand of a sum, in f64.
  struct Terms {
    Tensor low, width, magnitude;
    /// 0 where the term is certainly one integer.
    Tensor roughness;
  };

  Terms termsOf(Value value) {
    Type f64 = builder.getOpBuilder().getF64Type();
    Tensor low = cast(get(value).low, f64), high = cast(get(value).high, f64), width = high - low;
    return {low, width, max(abs(low), abs(high)), width + abs(low - round(low))};
  }

  /// Integers add exactly in any order while they fit. Otherwise each addition on the longest
  /// chain may lose half a unit of the total magnitude.
  static Interval allowSumError(Interval total, Tensor magnitude, Tensor roughness, Tensor chain,
                                Type element) {
    Tensor slack = magnitude * (chain + 4) * (element.isF64() ? 0x1p-52 : 0x1p-24);
    slack = select(equal(roughness, 0) & (magnitude < 0x1p24), 0, slack + chain * 0x1p-148);
    slack = select(magnitude < 0x1p126, slack, NAN);
    return {cast(total.low - slack, element), cast(total.high + slack, element)};
  }

  Interval boundSum(Operation *op) {
    auto total = [&](Tensor terms) {
      if (auto scanOp = dyn_cast<ScanOp>(op))
        return scan(Combiner::Sum, terms, scanOp.getAxis());
      return reduceSum(terms, Axes::of(llvm::cast<ReduceOp>(op).getAxes()));
    };
    Terms x = termsOf(op->getOperand(0));
    Tensor count = total(builder.fill(1, x.low.getElementType(), x.low.getSizes()));
    return allowSumError({total(x.low), total(x.low + x.width)}, total(x.magnitude),
                         total(x.roughness), min(count, longestChain),
                         getElementTypeOrSelf(op->getResult(0)));
  }

  /// Only the updates of one element count toward its chain.
  Interval boundScatter(ScatterOp op) {
    auto total = [&](Tensor start, Tensor terms) {
      return scatter(Combiner::Sum, start, builder.tensor(op.getIndices()), terms);
    };
    Terms x = termsOf(op.getInput()), u = termsOf(op.getUpdates());
    Type f64 = x.low.getElementType();
    Tensor count =
        total(builder.fill(0, f64, x.low.getSizes()), builder.fill(1, f64, u.low.getSizes()));
    return allowSumError({total(x.low, u.low), total(x.low + x.width, u.low + u.width)},
                         total(x.magnitude, u.magnitude), total(x.roughness, u.roughness),
                         min(count, longestScatterChain), op.getType().getElementType());
  }

  Interval boundMatMul(MatMulOp op) {
    Terms a = termsOf(op.getLhs()), b = termsOf(op.getRhs());
    Tensor centre = matmul(a.low, b.low);
    Tensor radius = matmul(a.magnitude, b.width) + matmul(a.width, b.magnitude);
    Tensor roughness = matmul(a.magnitude, b.roughness) + matmul(a.roughness, b.magnitude);
    Tensor count = builder.fromSize(a.low.getSize(-1), a.low.getElementType());
    return allowSumError({centre - radius, centre + radius}, matmul(a.magnitude, b.magnitude),
                         roughness, min(count, longestChain), op.getType().getElementType());
  }

  std::optional<Interval> bound(Operation *op) {
    if (!holdsFloats(op->getResult(0)) || isa<RemOp, AsRealOp>(op) ||
        combinesBy(op, Combiner::Product))
      return std::nullopt;
    if (isUnorderedSum(op))
      return isa<ScatterOp>(op) ? boundScatter(llvm::cast<ScatterOp>(op)) : boundSum(op);
    if (auto product = dyn_cast<MatMulOp>(op))
      return boundMatMul(product);

    Interval a = get(op->getOperand(0)), b = get(op->getOperands().back());
    if (isa<SinOp, CosOp, PowOp>(op) && !(a.isPoint() && b.isPoint()))
      return std::nullopt;
    if (isMathFunction(op)) {
      Interval ends = boundRising(op);
      return allowMathError(hull({ends.low, ends.high}));
    }
    if (isa<NegOp>(op))
      return Interval{-a.high, -a.low};
    if (isa<AbsOp>(op))
      return Interval{max(max(a.low, -a.high), 0), max(-a.low, a.high)};
    if (isa<SubOp>(op))
      return Interval{a.low - b.high, a.high - b.low};
    if (isa<MulOp>(op))
      return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    if (isa<DivOp>(op))
      return hull({select((b.low > 0) | (b.high < 0), a.low / b.low, NAN), a.low / b.high,
                   a.high / b.low, a.high / b.high});
    return boundRising(op);
  }

  /// Sums are blocked, so no term passes through more additions than this.
  static constexpr int longestChain = 4096, longestScatterChain = 32;

  Builder builder;
  DenseMap<Value, Interval> intervals;
};

} // namespace

LogicalResult returnBounds(func::FuncOp function) {
  Operation *terminator = function.front().getTerminator();
  Bounder bounder(terminator);
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(function.front().without_terminator())))
    if (failed(bounder.visit(op)))
      return failure();
  SmallVector<Value> bounds;
  for (Value result : terminator->getOperands())
    bounds.append({bounder.get(result).low.getValue(), bounder.get(result).high.getValue()});
  terminator->setOperands(bounds);
  function.removeResAttrsAttr();
  function.setType(
      function.getFunctionType().clone(function.getArgumentTypes(), terminator->getOperandTypes()));
  return success();
}

} // namespace gk::test

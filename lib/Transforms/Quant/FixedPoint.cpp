// For a target that scales by integers alone. Each rule moves a gk.dequantize past one op, until it
// meets a gk.quantize, and the two become a gk.rescale.

#include "Operands.h"
#include "Rules.h"

#include "Expand/Expanders/Formulas.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/ReductionOps.h"

using namespace mlir;
using namespace gk;

using Numbers = SmallVector<double>;

/// Empty unless `tensor` is a constant, or a dequantised constant vector.
static Numbers readNumbers(Value tensor) {
  if (auto op = findProducer<DequantizeOp>(tensor); op && op.getType().getRank() == 1) {
    Numbers x = readNumbers(op.getInput()), scales = readNumbers(op.getScale());
    Numbers zeros = op.getZero() ? readNumbers(op.getZero()) : Numbers{0};
    if (scales.empty() || zeros.empty() || op.getBlock() > 0)
      return {};
    for (auto [i, number] : llvm::enumerate(x))
      number = (number - zeros[i % zeros.size()]) * scales[i % scales.size()];
    return x;
  }
  DenseElementsAttr stored = findElements(tensor);
  if (stored && stored.getElementType().isF32())
    return Numbers(stored.getValues<float>());
  if (!stored || !stored.getElementType().isSignlessInteger())
    return {};
  return llvm::map_to_vector(stored.getValues<APInt>(),
                             [](const APInt &x) { return x.signedRoundToDouble(); });
}

namespace {
/// The reals (integers - zero) * scales, where several scales run along `axis`.
struct Scaled {
  Value integers;
  Numbers scales;
  int64_t axis = 0, zero = 0;
};
} // namespace

/// The constant scales and zero of an op between f32 and signed `integers`.
static std::optional<Scaled> readScales(auto op, Value integers) {
  Numbers scales = readNumbers(op.getScale());
  Numbers zeros = op.getZero() ? readNumbers(op.getZero()) : Numbers{0};
  Type element = getElementTypeOrSelf(integers);
  if (scales.empty() || zeros.empty() || !llvm::all_equal(zeros) || op.getBlock() > 0 ||
      !llvm::all_of(scales, [](double scale) { return 0x1p-60 < scale && scale < 0x1p60; }) ||
      !(element.isSignlessInteger(8) || (element.isSignlessInteger(32) && zeros[0] == 0)))
    return std::nullopt;
  int64_t axis = op.getAxis() < 0 ? op.getAxis() + op.getType().getRank() : op.getAxis();
  return Scaled{integers, std::move(scales), axis, static_cast<int64_t>(zeros[0])};
}

static std::optional<Scaled> findScaled(Value real) {
  auto op = findProducer<DequantizeOp>(real);
  return op && op.getType().getElementType().isF32() ? readScales(op, op.getInput()) : std::nullopt;
}

/// Bytes with one scale, or with one for each index along `axis`.
static std::optional<Scaled> findBytes(Value real, int64_t axis = -1) {
  std::optional<Scaled> x = findDequantizedBytes(real) ? findScaled(real) : std::nullopt;
  return x && (x->scales.size() == 1 || x->axis == axis) ? x : std::nullopt;
}

/// Whether `real` is only quantised, in steps beside which rounding it to `unit` hardly shows.
static bool hidesRounding(Value real, double unit, bool mayClip = true) {
  return llvm::all_of(real.getUsers(), [&](Operation *user) {
    if (auto quantize = dyn_cast<QuantizeOp>(user))
      return user->use_empty() || 4 * unit <= findTameScale(quantize.getScale()).value_or(0);
    return mayClip && isa<ReluOp, ClipOp>(user) && hidesRounding(user->getResult(0), unit, false);
  });
}

template <typename T>
static Tensor makeVector(gk::Builder &build, Type element, ArrayRef<double> numbers,
                         bool isScalar = false) {
  auto type = RankedTensorType::get(isScalar ? Shape() : Shape{std::ssize(numbers)}, element);
  return build.constant(DenseElementsAttr::get(type, ArrayRef(llvm::to_vector_of<T>(numbers))));
}

static Tensor dequantize(Tensor sums, ArrayRef<double> units, int64_t axis = 0) {
  gk::Builder &build = sums.getBuilder();
  Type f32 = build.getOpBuilder().getF32Type();
  Value scale = makeVector<float>(build, f32, units, units.size() == 1).getValue();
  return createComposite<DequantizeOp>(build, f32, sums.getValue(), scale, Value(), axis).front();
}

/// `x` as integers of `element`, that count `unit` from `zero`.
static Tensor rescale(gk::Builder &build, const Scaled &x, Type element, double unit,
                      int64_t zero = 0) {
  SmallVector<int64_t> multipliers, shifts;
  for (double scale : x.scales) {
    double ratio = scale / unit;
    shifts.push_back(std::clamp(30 - std::ilogb(ratio), 2, 62));
    double multiplier = std::round(std::ldexp(ratio, static_cast<int>(shifts.back())));
    multipliers.push_back(static_cast<int64_t>(std::min<double>(multiplier, INT32_MAX)));
  }
  return createComposite<RescaleOp>(build, element, x.integers, multipliers, shifts,
                                    shifts.size() == 1 ? 0 : x.axis, x.zero, zero)
      .front();
}

namespace {
/// A formula gives a null tensor if the target cannot run its integer op.
template <typename Op>
struct Rule : OpRewritePattern<Op> {
  using Formula = Tensor (*)(Op, gk::Builder &, const RunsOp &);
  Rule(MLIRContext *context, Formula formula, RunsOp runs)
      : OpRewritePattern<Op>(context), formula(formula), runs(std::move(runs)) {}

  LogicalResult matchAndRewrite(Op op, PatternRewriter &rewriter) const override {
    return replaceLoosely(rewriter, op,
                          [&](gk::Builder &build) { return formula(op, build, runs); });
  }

  Formula formula;
  RunsOp runs;
};

struct Layer {
  Scaled x, weight;
  /// What one step of the sums is worth, and the bias in such steps if it can join them.
  Numbers units, bias;
};
} // namespace

static Bytes toBytes(const Scaled &factor, gk::Builder &build) {
  return {factor.integers, build.scalar(factor.zero, build.getOpBuilder().getI8Type()).getValue()};
}

static std::optional<Layer> findLayer(auto op) {
  auto [resultAxis, terms] = findWeightShape(op);
  std::optional<Scaled> x = findBytes(op->getOperand(0));
  std::optional<Scaled> weight = findBytes(op->getOperand(1), resultAxis);
  double room = INT32_MAX - 255.0 * 255.0 * static_cast<double>(terms);
  if (!x || !weight || terms < 1 || room < 0 || !op.getType().getElementType().isF32() ||
      (op.getBias() && !getElementTypeOrSelf(op.getBias()).isF32()))
    return std::nullopt;
  Layer layer{*x, *weight, weight->scales};
  for (double &unit : layer.units)
    unit *= x->scales.front();
  if (Value bias = op.getBias();
      bias && hidesRounding(op, *llvm::max_element(layer.units)) &&
      tensorType(bias).getShape() == ShapeRef(shapeOf(op->getOperand(1))[resultAxis]))
    layer.bias = readNumbers(bias);
  for (auto [channel, steps] : llvm::enumerate(layer.bias))
    steps = std::round(steps / layer.units[channel % layer.units.size()]);
  if (!llvm::all_of(layer.bias, [&](double steps) { return std::abs(steps) <= room; }))
    layer.bias.clear();
  return layer;
}

static bool isRun(Tensor y, const RunsOp &runs) {
  return y.getBuilder().getError().empty() && runs(y.getValue().getDefiningOp());
}

static Tensor convolve(ConvOp op, gk::Builder &build, const RunsOp &runs) {
  std::optional<Layer> layer = findLayer(op);
  if (!layer)
    return {};
  Type i32 = build.getOpBuilder().getI32Type();
  Value bias =
      layer->bias.empty() ? Value() : makeVector<int32_t>(build, i32, layer->bias).getValue();
  Bytes x = toBytes(layer->x, build), weight = toBytes(layer->weight, build);
  Tensor sums = sumIntegers(op, x, weight, bias, build);
  if (!isRun(sums, runs))
    return {};
  Tensor y = dequantize(sums, layer->units, 1);
  return op.getBias() && !bias ? y + along(y, 1, build.tensor(op.getBias())) : y;
}

static Tensor takeProduct(DenseOp op, gk::Builder &build, const RunsOp &runs) {
  std::optional<Layer> layer = findLayer(op);
  if (!layer)
    return {};
  Type i32 = build.getOpBuilder().getI32Type();
  Bytes x = toBytes(layer->x, build), weight = toBytes(layer->weight, build);
  Tensor sums = sumIntegers(op, x, weight, build);
  if (!isRun(sums, runs))
    return {};
  if (!layer->bias.empty())
    sums = sums + makeVector<int32_t>(build, i32, layer->bias);
  Tensor y = dequantize(sums, layer->units, sums.getRank() - 1);
  return op.getBias() && layer->bias.empty() ? y + like(y, build.tensor(op.getBias())) : y;
}

/// Both terms count one unit, which is far finer than their own.
template <typename Op>
static Tensor combine(Op op, gk::Builder &build, const RunsOp &runs) {
  std::optional<Scaled> lhs = findBytes(op.getLhs()), rhs = findBytes(op.getRhs());
  if (!lhs || !rhs)
    return {};
  double unit = std::max(lhs->scales.front(), rhs->scales.front()) * 0x1p-20;
  if (!hidesRounding(op, unit))
    return {};
  Type i32 = build.getOpBuilder().getI32Type();
  Tensor a = rescale(build, *lhs, i32, unit), b = rescale(build, *rhs, i32, unit);
  Tensor y = std::is_same_v<Op, AddOp> ? a + b : a - b;
  return isRun(a, runs) && isRun(y, runs) ? dequantize(y, unit) : Tensor();
}

static Tensor takeMean(MeanOp op, gk::Builder &build, const RunsOp &runs) {
  std::optional<Scaled> x = findBytes(op.getInput());
  if (!x || !op.getType().getElementType().isF32() || !op.getInput().getType().hasStaticShape())
    return {};
  Axes axes = Axes::of(op.getAxes());
  auto count = static_cast<double>(countAlong(build.tensor(x->integers), axes).getStatic());
  if (count < 1 || count > 0x1p20)
    return {};
  double unit = std::ldexp(x->scales.front(), std::ilogb(count) - 20);
  Tensor wide = rescale(build, *x, build.getOpBuilder().getI32Type(), unit);
  Tensor sums = reduceSum(wide, axes);
  if (!isRun(wide, runs) || !isRun(sums, runs))
    return {};
  return dequantize(op.getKeepDims() ? sums : dropAxes(sums, axes), unit / count);
}

/// Also with a relu or a clip before the op, whose bounds are then quantised too.
static Tensor requantize(QuantizeOp op, gk::Builder &build, const RunsOp &runs) {
  Value real = op.getInput();
  Numbers low{-infinity}, high{infinity};
  if (auto relu = findProducer<ReluOp>(real)) {
    low = {0};
    real = relu.getInput();
  } else if (auto clip = findProducer<ClipOp>(real);
             clip && clip.getInput().getType() == clip.getType()) {
    low = clip.getLow() ? readNumbers(clip.getLow()) : low;
    high = clip.getHigh() ? readNumbers(clip.getHigh()) : high;
    real = clip.getInput();
  }
  std::optional<Scaled> from = findScaled(real), to = readScales(op, op.getResult());
  if (!from || !to || to->scales.size() != 1 || op.getBits() != 0 || low.size() != 1 ||
      high.size() != 1 || !(low[0] <= high[0]))
    return {};
  Type i8 = op.getType().getElementType();
  Tensor y = rescale(build, *from, i8, to->scales[0], to->zero);
  auto toStep = [&](double bound) {
    return std::clamp(std::nearbyint(bound / to->scales[0]) + static_cast<double>(to->zero), -128.0,
                      127.0);
  };
  if (!isRun(y, runs))
    return {};
  if (toStep(low[0]) == -128 && toStep(high[0]) == 127)
    return y;
  Value lowest = build.scalar(toStep(low[0]), i8).getValue();
  Value highest = build.scalar(toStep(high[0]), i8).getValue();
  return createComposite<ClipOp>(build, i8, y.getValue(), lowest, highest).front();
}

template <typename... Ops>
static void addRules(RewritePatternSet &rules, const RunsOp &runs,
                     Tensor (*...formulas)(Ops, gk::Builder &, const RunsOp &)) {
  (rules.add<Rule<Ops>>(rules.getContext(), formulas, runs), ...);
}

void gk::addFixedPointLayers(RewritePatternSet &rules, const RunsOp &runs) {
  addRules(rules, runs, convolve, takeProduct, combine<AddOp>, combine<SubOp>, takeMean,
           requantize);
}

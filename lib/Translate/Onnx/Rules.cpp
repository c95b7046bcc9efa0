// Which gk ops each of ONNX's ops is. The mathematics is in their expanders.

#include "Rules.h"

#include "../TransformerRules.h"
#include "Dialect/BuilderSupport.h"
#include "LookupRules.h"
#include "ShapeRules.h"
#include "Tensors.h"
#include "Translate/Onnx.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/NormOps.h"
#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/TrainingOps.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using mlir::ArrayRef;
using mlir::ShapedType;
using mlir::SmallVector;
using mlir::StringRef;
using mlir::Type;

namespace gk::onnx_import {

size_t getChoice(Node &op, StringRef name, ArrayRef<StringRef> words) {
  StringRef word = op.getString(name, words.front());
  if (llvm::is_contained(words, word))
    return llvm::find(words, word) - words.begin();
  op.refuse("'{0}' is {1}, but must be one of {2}", name, quote(word), llvm::join(words, ", "));
  return 0;
}

template <typename Op>
static Results formula(Node &op) {
  return op.createFrom<Op>(op.getElementType(), op.operands);
}

/// Lets a rule for floats serve integers too.
template <Results (*rule)(Node &)>
static Results throughFloats(Node &op) {
  Type element = op.getElementType();
  if (element.isInteger())
    op.operands[0] = cast(op[0], op.emit.getOpBuilder().getF64Type());
  return cast(rule(op).front(), element);
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

/// `x`, which lines up with the first operand from `axis` on, so that it broadcasts.
static Tensor alignAt(Node &op, Tensor x, int64_t axis) {
  Sizes sizes = x.getSizes();
  sizes.append(std::max<int64_t>(op[0].getRank() - axis - x.getRank(), 0), 1);
  return reshape(x, sizes);
}

/// Before opset 7, an attribute says where the second operand lines up.
static Node &alignOperands(Node &op) {
  if (op.opset >= 7 || !op[1])
    return op;
  if (op.getFlag("broadcast") && op.has("axis"))
    op.operands[1] = alignAt(op, op[1], op.getAxis("axis", op[0].getRank()).value_or(0));
  op.ignore({"axis"});
  return op;
}

template <typename Op>
static Results primitive(Node &op) {
  return op.createElementwise<Op>(alignOperands(op).operands);
}

template <typename Op>
static Results folded(Node &op) {
  return llvm::accumulate(llvm::drop_begin(op.operands), op[0],
                          [&](Tensor a, Tensor b) { return op.createElementwise<Op>({a, b}); });
}

template <Comparison predicate>
static Results comparison(Node &op) {
  alignOperands(op);
  return compare(predicate, op[0], op[1]);
}

/// The exponent may have another type, and the result has the base's.
static Results importPow(Node &op) {
  Type base = op.getElementType(), exponent = alignOperands(op)[1].getElementType();
  mlir::OpBuilder &ir = op.emit.getOpBuilder();
  Type common = base;
  if (base != exponent && base.isInteger())
    common = exponent.isInteger() ? ir.getI64Type() : Type(ir.getF64Type());
  else if (base != exponent)
    common = base.isF64() || exponent.isF64() ? ir.getF64Type() : ir.getF32Type();
  Tensor x = cast(op[0], common);
  Tensor y = pow(x, cast(op[1], common));
  if (!base.isInteger() || common.isInteger())
    return cast(y, base);
  // The cast truncates, so a power that is whole must not fall an ulp short.
  Tensor whole = round(y), error = abs(y - whole);
  return cast(select(error <= abs(whole) * 0x1p-50, whole, y), base);
}

/// gk's ops give 0 for an integer over 0. The call fails instead, as in ONNX Runtime.
static void checkDivisor(Node &op) {
  Tensor divisor = op[1];
  Type element = divisor.getElementType();
  if (!element.isInteger() || element.isInteger(1))
    return;
  if (mlir::DenseElementsAttr known = op.getConstant(divisor)) {
    if (llvm::any_of(known.getValues<llvm::APInt>(), std::mem_fn(&llvm::APInt::isZero)))
      op.refuse("divides an integer by zero");
    return;
  }
  mlir::StringAttr origin = op.emit.getOpBuilder().getStringAttr(op.getKind().split(' ').first);
  op.operands[1] =
      op.emit.create<CheckIndexOp>(divisor.getType(), divisor.getValue(), mlir::ValueRange(),
                                   /*from_end=*/false, /*nonzero=*/true,
                                   /*ignore=*/nullptr, origin);
}

static Results importDiv(Node &op) {
  checkDivisor(op);
  return primitive<DivOp>(op);
}

static Results importMod(Node &op) {
  checkDivisor(op);
  if (op.getFlag("fmod"))
    return primitive<RemOp>(op);
  Tensor rest = formula<FloorModOp>(op).front();
  if (!op.getElementType().isFloat())
    return rest;
  // A zero too has the sign of the divisor.
  Tensor zero = op.emit.scalar(0, op.getElementType());
  Tensor signedZero = select(op[1] < 0, -0.0, zero);
  return select(equal(rest, 0), signedZero, rest);
}

static Results importMean(Node &op) {
  auto terms =
      llvm::map_to_vector(op.operands, [&](Tensor x) { return op.emit.widen(x.getValue()); });
  Tensor sum = op.createFrom<AddNOp>(terms.front().getElementType(), terms).front();
  return cast(sum / terms.size(), op.getElementType());
}

/// `element` counts only if `narrow` is null.
static Results castTo(Node &op, Type element, const NarrowType *narrow) {
  // Both concern only floats of 8 bits.
  op.ignore({"saturate", "round_mode"});
  return op.withNarrowType(
      narrow ? narrow->convert(op[0], op.getFlag("saturate", true)) : cast(op[0], element), narrow);
}

static Results importCast(Node &op) {
  const NarrowType *narrow = NarrowType::find(op.getInt("to"));
  return castTo(op, narrow ? Type() : op.getTypeAttribute("to"), narrow);
}

static Results importSelu(Node &op) {
  bool isRounded = op.opset < 6;
  return function<SeluOp>(op, op.getReal("alpha", isRounded ? 1.6732F : 1.67326319F),
                          op.getReal("gamma", isRounded ? 1.0507F : 1.05070102F));
}

static Results importClip(Node &op) {
  auto getBound = [&](StringRef name) {
    return op.has(name) ? cast(op.getCoefficient(name), op.getElementType()) : Tensor();
  };
  Tensor low = getBound("min"), high = getBound("max");
  return function<ClipOp>(op, low, high);
}

static Results importIsInf(Node &op) {
  bool positive = op.getFlag("detect_positive", true),
       negative = op.getFlag("detect_negative", true);
  if (positive && negative)
    return op.create<IsInfOp>(op.getIntegerType(1), op[0]);
  return equal(op[0], positive ? HUGE_VAL : (negative ? -HUGE_VAL : NAN));
}

static Results importBitShift(Node &op) {
  if (!op.has("direction"))
    return op.refuse("lacks the attribute 'direction'");
  return getChoice(op, "direction", {"LEFT", "RIGHT"}) == 0 ? primitive<ShiftLeftOp>(op)
                                                            : primitive<ShiftRightOp>(op);
}

static Results importPRelu(Node &op) {
  // Before opset 7, a list of slopes has one for each channel.
  Tensor slope = op.opset < 7 && op[1].getRank() == 1 ? alignAt(op, op[1], 1) : op[1];
  if (!op.getElementType().isInteger())
    return function<LeakyReluOp>(op, slope);
  Tensor scaled = op[0] * slope;
  return select(op[0] < 0, scaled, op[0]);
}

static Results importShrink(Node &op) {
  return function<ShrinkOp>(op, op.getReal("lambd", 0.5), op.getReal("bias", 0));
}

bool isTraining(Node &op) {
  return op.opset < 7 ? !op.getFlag("is_test") : op.getFlag("training_mode");
}

//===----------------------------------------------------------------------===//
// Reductions, softmax and losses
//===----------------------------------------------------------------------===//

static Shape getReducedAxes(Node &op) {
  Shape axes = op.getInts("axes", {});
  return !op.getFlag("noop_with_empty_axes") && axes.empty() ? Axes::all().resolve(op[0]) : axes;
}

static bool keepsAxes(Node &op) { return op.getFlag("keepdims", true); }

static Tensor reduceAsAsked(Node &op, Combiner combiner, Tensor x) {
  return reduceAxes(combiner, x, Axes::of(getReducedAxes(op)), keepsAxes(op));
}

template <Combiner combiner>
static Results reduction(Node &op) {
  return reduceAsAsked(op, combiner, op[0]);
}

template <typename Op>
static Results compositeReduction(Node &op) {
  return function<Op>(op, getReducedAxes(op), keepsAxes(op));
}

static Results importReduceL2(Node &op) {
  return function<LpNormOp>(op, getReducedAxes(op), keepsAxes(op), 2.0);
}

static Results importReduceLogSum(Node &op) {
  Tensor sum = reduceAsAsked(op, Combiner::Sum, op.emit.widen(op[0].getValue()));
  return cast(log(sum), op.getElementType());
}

template <Combiner combiner>
static Results argReduction(Node &op) {
  return op
      .create<ArgReduceOp>({op.getIntegerType(64), op.getElementType()}, combiner, op[0],
                           op.getInt("axis", 0), keepsAxes(op), op.getFlag("select_last_index"))
      .front();
}

/// Before opset 13, all axes from `axis` on count as one.
template <typename Op>
static Results softmaxLike(Node &op) {
  if (op.opset >= 13)
    return function<Op>(op, Shape{op.getInt("axis", -1)});
  return function<Op>(op, Axes::startingAt(op.getInt("axis", 1)).resolve(op[0]));
}

static Results importHardmax(Node &op) {
  if (op.opset >= 13)
    return function<HardmaxOp>(op, op.getInt("axis", -1));
  Tensor rows = function<FlattenOp>(op, op.getInt("axis", 1)).front();
  Tensor hot = op.create<HardmaxOp>(op.getElementType(), rows, int64_t{1}).front();
  return reshape(hot, op[0].getSizes());
}

static Results importSoftmaxLoss(Node &op) {
  Tensor logProbabilities = function<LogSoftmaxOp>(op, Shape{1}).front();
  return {importLoss(op, logProbabilities), logProbabilities};
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

static double getEpsilon(Node &op) { return op.getReal("epsilon", 1e-5); }

/// The type that statistics are computed in.
static Type getWideType(Node &op) {
  return op.getElementType().isF64() ? op.getElementType() : op.emit.getOpBuilder().getF32Type();
}

/// Computes in f64 where `stash_type` asks for it. No statistic is ever narrower than f32.
template <Results (*rule)(Node &), size_t typeOfResult = 0>
static Results stashed(Node &op) {
  Type element = op[typeOfResult].getElementType(), stash = op.getStashType();
  for (Tensor &operand : op.operands)
    if (operand && stash.isF64() && operand.getElementType().isFloat())
      operand = cast(operand, stash);
  Results y = rule(op);
  y.front() = cast(y.front(), element);
  return y;
}

static Results createBatchNorm(Node &op) {
  if (!isTraining(op)) {
    op.ignore({"momentum"});
    return function<BatchNormOp>(op, op[1], op[2], op[3], op[4], int64_t{1}, getEpsilon(op));
  }
  Type wide = getWideType(op);
  Results y = op.create<BatchNormTrainingOp>(
      {op.getElementType(), op[3].getElementType(), op[4].getElementType(), wide, wide}, op[0],
      op[1], op[2], op[3], op[4], int64_t{1}, getEpsilon(op), 1 - op.getReal("momentum", 0.9),
      /*biased=*/true);
  y.truncate(op.opset < 14 ? 1 : 3);
  return y;
}

/// Before opset 9, each element of a sample may be a channel of its own.
static Results importBatchNorm(Node &op) {
  if (op.opset >= 9 || op.getFlag("spatial", true) || op[0].getRank() <= 2 ||
      (op[1].getRank() == 1 && !isTraining(op)))
    return createBatchNorm(op);
  Sizes sizes = op[0].getSizes();
  op.operands[0] = function<FlattenOp>(op, int64_t{1}).front();
  for (Tensor &operand : llvm::drop_begin(op.operands))
    operand = reshape(operand, product(operand.getSizes()));
  return reshape(createBatchNorm(op).front(), sizes);
}

static Results createGroupNorm(Node &op, Tensor gamma, Tensor beta, int64_t groups) {
  return op
      .create<GroupNormOp>({op.getElementType(), getWideType(op), getWideType(op)}, op[0], gamma,
                           beta, groups, getEpsilon(op))
      .front();
}

static Results importGroupNorm(Node &op) {
  int64_t groups = op.getInt("num_groups");
  // Before opset 21, there is a scale and a bias for each group.
  auto perChannel = [&](Tensor x) {
    if (op.opset >= 21)
      return x;
    Size channels = op[0].getSize(1);
    return reshape(broadcastTo(insertAxis(x, -1), {groups, channels / groups}), channels);
  };
  Tensor gamma = perChannel(op[1]);
  return createGroupNorm(op, gamma, perChannel(op[2]), groups);
}

static Results importInstanceNorm(Node &op) {
  if (!op[1].getType().hasStaticShape())
    return op.refuse("needs a static number of channels");
  return createGroupNorm(op, op[1], op[2], op[1].getType().getNumElements());
}

static Results importLayerNorm(Node &op) {
  Results y = op.create<LayerNormOp>({op.getElementType(), getWideType(op), getWideType(op)}, op[0],
                                     op[1], op[2], op.getInt("axis", -1), getEpsilon(op));
  Type stash = op.getStashType();
  return {y[0], cast(y[1], stash), cast(rsqrt(y[2] + getEpsilon(op)), stash)};
}

static Results importRmsNorm(Node &op) {
  return op
      .create<RmsNormOp>({op[1].getElementType(), getWideType(op)}, op[0], op[1],
                         op.getInt("axis", -1), getEpsilon(op))
      .front();
}

static Results importStandardize(Node &op) {
  Shape axes = op.getInts("axes", {0, 2, 3});
  return function<StandardizeOp>(op, axes.empty() ? Axes::all().resolve(op[0]) : axes,
                                 op.getReal("epsilon", 1e-9));
}

static Results importLrn(Node &op) {
  return function<LocalResponseNormOp>(op, op.getInt("size"), op.getReal("alpha", 1e-4),
                                       op.getReal("beta", 0.75), op.getReal("bias", 1));
}

//===----------------------------------------------------------------------===//
// Products, windows and indexing
//===----------------------------------------------------------------------===//

/// A vector is a matrix of one row on the left, and of one column on the right.
static Results importMatMul(Node &op) {
  bool isRow = op[0].getRank() == 1, isColumn = op[1].getRank() == 1;
  Tensor a = isRow ? insertAxis(op[0], 0) : op[0], b = isColumn ? insertAxis(op[1], 1) : op[1];
  Tensor y = op.create<DenseOp>(op.getElementType(), a, b, Tensor(), false, false).front();
  y = isRow ? dropAxes(y, Axes::only(-2)) : y;
  return isColumn ? dropAxes(y, Axes::only(-1)) : y;
}

static Tensor createGemm(Node &op, Tensor a, bool transposesA) {
  double alpha = op.getReal("alpha", 1), beta = op.getReal("beta", 1);
  Tensor bias = op[2];
  if (beta == 0)
    bias = {};
  auto multiply = [&](Type element, Tensor addend) {
    return op.create<DenseOp>(element, a, op[1], addend, transposesA, op.getFlag("transB")).front();
  };
  if (alpha == 1 && (beta == 1 || !bias))
    return multiply(op.getElementType(), bias);
  bool isInteger = op.getElementType().isInteger();
  Type wide = isInteger ? op.emit.getOpBuilder().getF64Type() : getWideType(op);
  Tensor y = cast(multiply(isInteger ? op.getElementType() : wide, {}), wide) * alpha;
  return cast(bias ? y + broadcastTo(cast(bias, wide) * beta, y.getSizes()) : y,
              op.getElementType());
}

/// From opset 29, A may be a vector or a batch of matrices.
static Results importGemm(Node &op) {
  int64_t rank = op[0].getRank();
  if ((op.opset < 29 ? rank != 2 : rank == 0) || op[1].getRank() != 2)
    return op.refuse("needs two matrices, but has shapes {0} and {1}",
                     formatShape(op[0].getShape()), formatShape(op[1].getShape()));
  // It only gives C leave to broadcast.
  if (op.opset < 7)
    op.ignore({"broadcast"});
  bool transposesA = op.getFlag("transA");
  if (rank > 1)
    return createGemm(op, op[0], transposesA);
  return dropAxes(createGemm(op, insertAxis(op[0], 0), /*transposesA=*/false), Axes::only(0));
}

/// Pads so that the result has ceil(size / stride) positions.
static void padToSame(Node &op, Sliding &sliding, bool padsMoreAfter) {
  Sizes lows(2, 0), highs(2, 0), sizes = op[0].getSizes();
  for (auto [size, window, stride, dilation] :
       llvm::zip(llvm::drop_begin(sizes, 2), sliding.window, sliding.strides, sliding.dilations)) {
    Size last = max(size - 1, 0), lastStep = stride > 1 ? last - last / stride * stride : 0;
    Size total = window <= 1 ? 0 : max(Size(window - 1) * dilation - lastStep, Size(0));
    lows.push_back(padsMoreAfter ? total / 2 : total - total / 2);
    highs.push_back(total - lows.back());
  }
  if (!dynamicValues(highs).empty()) {
    std::tie(sliding.dynamicLow, sliding.dynamicHigh) = std::pair(lows, highs);
    return;
  }
  sliding.low = staticShape(ArrayRef(lows).drop_front(2));
  sliding.high = staticShape(ArrayRef(highs).drop_front(2));
}

Tensor Sliding::pad(Tensor x, Operand value) const {
  if (!isDynamic())
    return x;
  return padDynamically(x, "constant", x.getBuilder().scalar(value, x.getElementType()), dynamicLow,
                        dynamicHigh);
}

Sliding getSliding(Node &op, ShapeRef window) {
  size_t count = window.size();
  Shape ones(count, 1), pads = op.getInts("pads", Shape(2 * count, 0));
  Sliding sliding{Shape(window), op.getInts("strides", ones), op.getInts("dilations", ones),
                  Shape(count, 0), Shape(count, 0)};
  size_t padding = getChoice(op, "auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", ""});
  if (std::cmp_not_equal(count + 2, op[0].getRank()))
    op.refuse("a window of {0} axes needs an input of rank {1}, but that has shape {2}", count,
              count + 2, formatShape(op[0].getShape()));
  else if (pads.size() != 2 * count)
    op.refuse("'pads' has {0} entries for {1} axes", pads.size(), count);
  else if (padding == 2 || padding == 3)
    padToSame(op, sliding, padding == 2);
  else if (padding != 1)
    std::tie(sliding.low, sliding.high) =
        std::pair(Shape(ShapeRef(pads).take_front(count)), Shape(ShapeRef(pads).drop_front(count)));
  // Exporters write zeros beside 'auto_pad'.
  if (llvm::count(pads, 0) != std::ssize(pads) &&
      !llvm::equal(pads, llvm::concat<int64_t>(sliding.low, sliding.high)))
    op.refuse("'pads' contradicts 'auto_pad'");
  return sliding;
}

Sliding getFilterSliding(Node &op, ShapeRef filter) {
  ShapeRef window = filter.drop_front(std::min<size_t>(filter.size(), 2));
  if (op.has("kernel_shape") &&
      failed(mlir::verifyCompatibleShape(op.getInts("kernel_shape"), window)))
    op.refuse("'kernel_shape' differs from the weights' window {0}", formatShape(window));
  return getSliding(op, window);
}

static Results importConv(Node &op) {
  Sliding s = getFilterSliding(op, op[1].getShape());
  return op.create<ConvOp>(op.getElementType(), s.pad(op[0], 0), op[1], op[2], s.strides,
                           s.dilations, s.low, s.high, op.getInt("group", 1));
}

static Sliding getPoolSliding(Node &op) { return getSliding(op, op.getInts("kernel_shape")); }

template <typename Op, typename Option>
static Results pool(Node &op, ArrayRef<Type> elements, Tensor x, const Sliding &s, Option option) {
  return op.create<Op>(elements, x, s.window, s.strides, s.dilations, s.low, s.high,
                       op.getFlag("ceil_mode"), option);
}

static Results importLpPool(Node &op) {
  Sliding s = getPoolSliding(op);
  return pool<LpPoolOp>(op, op.getElementType(), s.pad(op[0], 0), s, op.getReal("p", 2));
}

static Results importAveragePool(Node &op) {
  Sliding s = getPoolSliding(op);
  bool countsPadding = op.getFlag("count_include_pad");
  auto average = [&](Tensor x) {
    return pool<AveragePoolOp>(op, x.getElementType(), s.pad(x, 0), s, countsPadding).front();
  };
  if (countsPadding || !s.isDynamic())
    return average(op[0]);
  Tensor mean = average(widen(op[0]));
  Sizes sizes = op[0].getSizes();
  sizes[0] = sizes[1] = 1;
  return cast(mean / average(op.emit.fill(1, mean.getElementType(), sizes)), op.getElementType());
}

static Results importMaxPool(Node &op) {
  Sliding s = getPoolSliding(op);
  bool isColumnMajor = op.getFlag("storage_order");
  if (op.resultCount <= 1)
    return pool<MaxPoolOp>(op, op.getElementType(), s.pad(op[0], -HUGE_VAL), s, isColumnMajor);
  Type i64 = op.getIntegerType(64);
  if (!s.isDynamic())
    return pool<MaxPoolOp>(op, {op.getElementType(), i64}, op[0], s, isColumnMajor);
  if (isColumnMajor || !allAre(s.dilations, 1))
    return op.refuse("indices with 'auto_pad', a stride, and 'storage_order' or 'dilations' need "
                     "static sizes: fix them with --dim");
  // Copies of the edge change no maximum, and unlike a constant they have an index.
  auto extend = [&](Tensor x) {
    return padDynamically(x, "edge", {}, s.dynamicLow, s.dynamicHigh);
  };
  Results y = pool<MaxPoolOp>(op, {op.getElementType(), i64}, extend(op[0]), s, false);
  Sizes sizes = op[0].getSizes();
  Tensor places = extend(reshape(op.emit.iota(i64, product(sizes), 0), sizes));
  return {y[0], gather(reshape(places, product(places.getSizes())), y[1], 0)};
}

static Shape getSpatialAxes(Node &op) { return Axes::startingAt(2).resolve(op[0]); }

static CombinerAttr getCombiner(Node &op) {
  // After the first, they are in the order of the combiners.
  size_t choice = getChoice(op, "reduction", {"none", "add", "mul", "max", "min"});
  return choice == 0
             ? nullptr
             : CombinerAttr::get(op.attributes.getContext(), static_cast<Combiner>(choice - 1));
}

/// Lets the rule of a scatter take the mean of each element and its updates, from their sums.
template <Results (*rule)(Node &)>
static Results withMean(Node &op) {
  if (op.getString("reduction", "none") != "mean")
    return rule(op);
  mlir::OpBuilder &ir = op.emit.getOpBuilder();
  Type element = op.getElementType();
  if (!element.isIntOrFloat() || element.isInteger(1) || element != op[2].getElementType())
    return op.refuse("cannot take a mean of {0} and {1}", element, op[2].getElementType());
  mlir::NamedAttrList attributes(op.attributes);
  attributes.set("reduction", ir.getStringAttr("add"));
  op.attributes = attributes.getDictionary(ir.getContext());
  Type wide = element.isFloat() ? Type(ir.getF64Type()) : ir.getI64Type();
  Tensor data = op[0], updates = op[2];
  auto sum = [&](llvm::function_ref<Tensor(Tensor)> term) {
    op.operands[0] = cast(term(data), wide);
    op.operands[2] = cast(term(updates), wide);
    return rule(op).front();
  };
  Tensor count = sum([&](Tensor x) { return op.emit.fill(1, wide, x.getSizes()); });
  if (element.isFloat())
    return cast(sum([](Tensor x) { return x; }) / count, element);
  // The halves of 64 bits are summed apart, so that nothing overflows. The mean rounds down.
  auto lift = [&](Tensor x) { return element.isInteger(64) ? x : cast(x, wide); };
  Tensor high = sum([&](Tensor x) { return lift(x) >> 32; });
  Tensor low = sum([&](Tensor x) { return lift(x) & UINT32_MAX; });
  Tensor rest = op.createFrom<FloorModOp>(wide, {high, count}).front();
  Tensor upper = ((high - rest) / count) << 32;
  return cast(upper + ((rest << 32) + low) / count, element);
}

template <typename Op>
static Results blocks(Node &op) {
  return function<Op>(op, op.getInt("blocksize"), getChoice(op, "mode", {"DCR", "CRD"}) == 1);
}

static Results importEyeLike(Node &op) {
  Type element = op.has("dtype") ? op.getTypeAttribute("dtype") : op.getElementType();
  return op.create<EyeLikeOp>(element, op[0], op.getInt("k", 0));
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

using enum Combiner;
using enum Comparison;

constexpr StringRef staticAxes = "`axes` is static";

// clang-format off
static const Rule rules[] = {
  {"Abs", "X", primitive<AbsOp>},
  {"Acos", "input", formula<AcosOp>},
  {"Acosh", "input", formula<AcoshOp>},
  {"Add", "A B", primitive<AddOp>},
  {"And", "A B", primitive<AndOp>},
  {"ArgMax", "data", argReduction<Max>},
  {"ArgMin", "data", argReduction<Min>},
  {"Asin", "input", formula<AsinOp>},
  {"Asinh", "input", formula<AsinhOp>},
  {"Atan", "input", primitive<AtanOp>},
  {"Atanh", "input", formula<AtanhOp>},
  {"Attention", attentionSignature,
   RULE(importAttention(op, op.resultCount, op.opset < 24 ? OneColumn::Broadcasts : OneColumn::IsPadded)),
   "A mask of one column broadcasts in opset 23, and is padded in later ones. Softmax is in f32 at least"},
  {"AveragePool", "X", importAveragePool},
  {"BatchNormalization", "X scale B input_mean input_var", importBatchNorm, "Training from opset 14"},
  {"BitShift", "X Y", importBitShift},
  {"BitwiseAnd", "A B", primitive<AndOp>},
  {"BitwiseNot", "X", primitive<NotOp>},
  {"BitwiseOr", "A B", primitive<OrOp>},
  {"BitwiseXor", "A B", primitive<XorOp>},
  {"Cast", "input", importCast, "From opset 6. A float saturates to an integer"},
  {"CastLike", "input target_type", RULE(castTo(op, op[1].getElementType(), op.getNarrowType(op[1])))},
  {"Ceil", "X", primitive<CeilOp>},
  {"Celu", "X", RULE(function<CeluOp>(op, op.getReal("alpha", 1)))},
  {"Clip", "input min? max?", importClip},
  {"Concat", "inputs...", RULE(concat(op.operands, op.opset < 4 ? op.getInt("axis", 1) : op.getInt("axis")))},
  {"Constant", "", importConstant, "Not sparse"},
  {"ConstantOfShape", "input", importConstantOfShape},
  {"Conv", "X W B?", importConv},
  {"Cos", "input", primitive<CosOp>},
  {"Cosh", "input", formula<CoshOp>},
  {"CumSum", "x axis",
   RULE(function<CumSumOp>(op, op.getInt("axis"), op.getFlag("exclusive"), op.getFlag("reverse"))), "`axis` is static"},
  {"DepthToSpace", "input", blocks<DepthToSpaceOp>},
  {"Div", "A B", importDiv, "An integer over 0 is an error, as in Mod"},
  {"Einsum", "Inputs...",
   RULE(op.create<EinsumOp>(op.getElementType(), op.getString("equation", ""), op.getValues(op.operands)))},
  {"Elu", "X", RULE(function<EluOp>(op, op.getCoefficient("alpha", 1)))},
  {"Equal", "A B", comparison<Eq>},
  {"Erf", "input", throughFloats<primitive<ErfOp>>},
  {"Exp", "input", primitive<ExpOp>},
  {"Expand", "input shape", importExpand},
  {"Expm1", "input", primitive<Expm1Op>},
  {"EyeLike", "input", importEyeLike},
  {"Flatten", "input", RULE(function<FlattenOp>(op, op.getInt("axis", 1)))},
  {"Floor", "X", primitive<FloorOp>},
  {"Gather", "data indices", importGather},
  {"GatherElements", "data indices", importGatherElements},
  {"GatherND", "data indices", importGatherNd},
  {"Gelu", "X", RULE(function<GeluOp>(op, getChoice(op, "approximate", {"none", "tanh"}) == 1))},
  {"Gemm", "A B C?", importGemm},
  {"GlobalAveragePool", "X", RULE(function<MeanOp>(op, getSpatialAxes(op), /*keep_dims=*/true))},
  {"GlobalMaxPool", "X", RULE(reduceMax(op[0], Axes::startingAt(2)))},
  {"Greater", "A B", comparison<Gt>},
  {"GreaterOrEqual", "A B", comparison<Ge>},
  {"GroupNormalization", "X scale bias", stashed<importGroupNorm>},
  {"HardSigmoid", "X", RULE(function<HardSigmoidOp>(op, op.getReal("alpha", 0.2), op.getReal("beta", 0.5)))},
  {"HardSwish", "X", formula<HardSwishOp>},
  {"Hardmax", "input", importHardmax},
  {"Identity", "input", RULE(op[0])},
  {"InstanceNormalization", "input scale B", importInstanceNorm},
  {"IsInf", "X", importIsInf},
  {"IsNaN", "X", RULE(op.create<IsNanOp>(op.getIntegerType(1), op[0]))},
  {"LRN", "X", importLrn},
  {"LayerNormalization", "X Scale B?", stashed<importLayerNorm>},
  {"LeakyRelu", "X", RULE(function<LeakyReluOp>(op, op.getCoefficient("alpha", 0.01)))},
  {"Less", "A B", comparison<Lt>},
  {"LessOrEqual", "A B", comparison<Le>},
  {"Log", "input", primitive<LogOp>},
  {"Log1p", "input", primitive<Log1pOp>},
  {"LogSoftmax", "input", softmaxLike<LogSoftmaxOp>},
  {"LpNormalization", "input",
   RULE(function<LpNormalizeOp>(op, Shape{op.getInt("axis", -1)}, op.getReal("p", 2)))},
  {"LpPool", "X", importLpPool},
  {"MatMul", "A B", importMatMul},
  {"Max", "data...", folded<MaxOp>},
  {"MaxPool", "X", importMaxPool,
   "Indices with `auto_pad`, a stride, and `storage_order` or `dilations` need static sizes"},
  {"Mean", "data...", importMean},
  {"MeanVarianceNormalization", "X", importStandardize},
  {"Min", "data...", folded<MinOp>},
  {"Mish", "X", formula<MishOp>},
  {"Mod", "A B", importMod},
  {"Mul", "A B", primitive<MulOp>},
  {"Neg", "X", primitive<NegOp>},
  {"NegativeLogLikelihoodLoss", "input target weight?", RULE(importLoss(op, op[0]))},
  {"Not", "X", primitive<NotOp>},
  {"OneHot", "indices depth values", importOneHot},
  {"Or", "A B", primitive<OrOp>},
  {"PRelu", "X slope", importPRelu},
  {"Pad", "data pads? constant_value? axes?", importPad, staticAxes},
  {"Pow", "X Y", importPow},
  {"RMSNormalization", "X scale", stashed<importRmsNorm, 1>},
  {"Range", "start limit delta", importRange},
  {"Reciprocal", "X", formula<ReciprocalOp>},
  {"ReduceL1", "data axes?", RULE(reduceAsAsked(op, Sum, abs(op[0]))), staticAxes},
  {"ReduceL2", "data axes?", throughFloats<importReduceL2>, staticAxes},
  {"ReduceLogSum", "data axes?", throughFloats<importReduceLogSum>, staticAxes},
  {"ReduceLogSumExp", "data axes?", throughFloats<compositeReduction<LogSumExpOp>>, staticAxes},
  {"ReduceMax", "data axes?", reduction<Max>, staticAxes},
  {"ReduceMean", "data axes?", compositeReduction<MeanOp>, staticAxes},
  {"ReduceMin", "data axes?", reduction<Min>, staticAxes},
  {"ReduceProd", "data axes?", reduction<Product>, staticAxes},
  {"ReduceSum", "data axes?", reduction<Sum>, staticAxes},
  {"ReduceSumSquare", "data axes?", compositeReduction<SquareSumOp>, staticAxes},
  {"Relu", "X", formula<ReluOp>},
  {"Reshape", "data shape?", importReshape},
  {"RotaryEmbedding", rotarySignature, importCheckedRotaryEmbedding},
  {"Round", "X", primitive<RoundOp>},
  {"Scatter", "data indices updates", RULE(importScatterElements(op, getCombiner(op)))},
  {"ScatterElements", "data indices updates", withMean<RULE(importScatterElements(op, getCombiner(op)))>},
  {"ScatterND", "data indices updates", withMean<RULE(importScatterNd(op, getCombiner(op)))>},
  {"Selu", "X", importSelu},
  {"Shape", "data", importShape},
  {"Shrink", "input", throughFloats<importShrink>},
  {"Sigmoid", "X", formula<SigmoidOp>},
  {"Sign", "input", formula<SignOp>},
  {"Sin", "input", primitive<SinOp>},
  {"Sinh", "input", formula<SinhOp>},
  {"Size", "data", RULE(op.emit.fromSize(product(op[0].getSizes()), op.getIntegerType(64)))},
  {"Slice", "data starts? ends? axes? steps?", importSlice, staticAxes},
  {"Softmax", "input", softmaxLike<SoftmaxOp>},
  {"SoftmaxCrossEntropyLoss", "scores labels weights?", importSoftmaxLoss},
  {"Softplus", "X", formula<SoftplusOp>},
  {"Softsign", "input", formula<SoftsignOp>},
  {"SpaceToDepth", "input", blocks<SpaceToDepthOp>},
  {"Split", "input split?", importSplit},
  {"Sqrt", "X", primitive<SqrtOp>},
  {"Squeeze", "data axes?", importSqueeze, "`axes` is static. An empty list removes every axis of size 1, as in ONNX Runtime"},
  {"Sub", "A B", primitive<SubOp>},
  {"Sum", "data...", formula<AddNOp>},
  {"Swish", "X", RULE(function<SwishOp>(op, op.getReal("alpha", 1)))},
  {"Tan", "input", formula<TanOp>},
  {"Tanh", "input", primitive<TanhOp>},
  {"ThresholdedRelu", "X", RULE(function<ThresholdedReluOp>(op, op.getReal("alpha", 1)))},
  {"Tile", "input repeats", RULE(tile(op[0], op.getSizes("repeats"))), "From opset 6"},
  {"Transpose", "data", importTranspose},
  {"Trilu", "input k?", RULE(function<TriangleOp>(op, op[1], op.getFlag("upper", true)))},
  {"Unsqueeze", "data axes?", importUnsqueeze, staticAxes},
  {"Where", "condition X Y", RULE(select(op[0], op[1], op[2]))},
  {"Xor", "A B", primitive<XorOp>},
};
// clang-format on

bool hasSettledMeaning(StringRef name) {
  // An opset since 7 has changed the results of these, or they are too young to tell.
  return !llvm::is_contained<StringRef>({"Attention", "BatchNormalization", "Dropout",
                                         "GroupNormalization", "Hardmax", "LogSoftmax", "OneHot",
                                         "RotaryEmbedding", "Softmax"},
                                        name);
}

/// The rows of all tables, by name.
static std::vector<const Rule *> listRules() {
  const ArrayRef<Rule> tables[] = {
      rules,
      getBlockRules(),
      getCodeRules(),
      getImageRules(),
      getMicrosoftRules(),
      getQuantRules(),
      getRandomRules(),
      getSelectionRules(),
      getSequenceRules(),
      getSignalRules(),
      getControlRules(),
      getListRules(),
      getRecurrenceRules(),
  };
  std::vector<const Rule *> all;
  for (ArrayRef<Rule> table : tables)
    llvm::append_range(all, llvm::make_pointer_range(table));
  llvm::sort(all, [](const Rule *a, const Rule *b) { return a->name < b->name; });
  return all;
}

const Rule *findRule(StringRef name) {
  static const auto byName = [] {
    llvm::StringMap<const Rule *> map;
    for (const Rule *rule : listRules())
      map[rule->name] = rule;
    return map;
  }();
  return byName.lookup(name);
}

} // namespace gk::onnx_import

void gk::printOnnxOps(llvm::raw_ostream &out) {
  std::vector<const onnx_import::Rule *> all = onnx_import::listRules();
  out << "| Op | Inputs | Notes |\n|---|---|---|\n";
  for (const onnx_import::Rule &rule : llvm::make_pointee_range(all))
    out << "| " << rule.name << " | " << formatSignature(rule.signature) << " | " << rule.note
        << " |\n";
}

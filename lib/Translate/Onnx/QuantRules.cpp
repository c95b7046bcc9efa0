// The rules for quantised ops.

#include "MicrosoftAttention.h"
#include "MicrosoftOperands.h"
#include "Rules.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/QuantOps.h"

using mlir::Type;

namespace gk::onnx_import {

/// A scale or a zero point of one element has rank 0, as tools also write it with rank 1.
static Tensor asScalarIfOne(Tensor part) {
  return part && part.getShape() == ShapeRef{1} ? reshape(part, {}) : part;
}

namespace {
/// The scale and the zero point of QuantizeLinear or DequantizeLinear.
struct Scaling {
  explicit Scaling(Node &op) : axis(op.getInt("axis", 1)), block(op.getInt("block_size", 0)) {
    scale = asScalarIfOne(op[1]);
    zero = asScalarIfOne(op[2]);
    // One of the two may know the size that the other leaves open.
    for (auto [part, other] : {std::tie(scale, zero), std::tie(zero, scale)})
      if (part && other && other.getRank() == 0 &&
          part.getShape() == ShapeRef{mlir::ShapedType::kDynamic})
        part = reshape(part, {});
    if (scale.getRank() == 0)
      axis = block = 0;
  }

  int64_t axis, block;
  Tensor scale, zero;
};
} // namespace

/// The type that an attribute names, where 0 names none.
static Type getTypeOr(Node &op, llvm::StringRef name, Type fallback) {
  return op.getInt(name, 0) == 0 ? fallback : op.getTypeAttribute(name);
}

static Type getByteType(Node &op) { return op.emit.getOpBuilder().getIntegerType(8, false); }

static Results importQuantize(Node &op) {
  Scaling by(op);
  bool hasIntegers = op.getElementType().isInteger() || by.scale.getElementType().isInteger();
  Type precision =
      getTypeOr(op, "precision",
                hasIntegers ? op.emit.getOpBuilder().getF64Type() : by.scale.getElementType());
  Tensor x = cast(op[0], precision), scale = cast(by.scale, precision);
  bool saturates = op.getFlag("saturate", true);
  int64_t code = op.getInt("output_dtype", 0);
  const NarrowType *narrow = code == 0 ? op.getNarrowType(op[2]) : NarrowType::find(code);
  if (by.zero && narrow != op.getNarrowType(op[2]))
    return op.refuse("'output_dtype' is not the type of the zero point");
  Type element =
      narrow ? narrow->getWideType(op.attributes.getContext())
             : getTypeOr(op, "output_dtype", by.zero ? by.zero.getElementType() : getByteType(op));
  if (!narrow && !element.isInteger())
    return op.refuse("cannot quantise to {0}", element);
  int64_t bits = narrow && element.isInteger() ? narrow->bits : 0;
  Tensor y = op.create<QuantizeOp>(element, x, scale, by.zero, by.axis, by.block, bits).front();
  return op.withNarrowType(element.isInteger() ? y : narrow->convert(y, saturates), narrow);
}

static Results importDequantize(Node &op) {
  Scaling by(op);
  return op.create<DequantizeOp>(getTypeOr(op, "output_dtype", by.scale.getElementType()), op[0],
                                 by.scale, by.zero, by.axis, by.block);
}

static Results importDynamicQuantize(Node &op) {
  return op.create<DynamicQuantizeOp>({getByteType(op), op.getElementType(), getByteType(op)},
                                      op[0]);
}

static Tensor getZeroPoint(Tensor x, Tensor zero) {
  return zero ? asScalarIfOne(zero) : x.getBuilder().scalar(0, x.getElementType());
}

static Type getSingleType(Node &op) { return op.emit.getOpBuilder().getF32Type(); }

static Tensor multiplyScales(Node &op, Tensor lhs, Tensor rhs) {
  lhs = cast(lhs, getSingleType(op));
  return lhs * cast(rhs, getSingleType(op));
}

static Tensor scaleSums(Tensor sums, Tensor unit) {
  Tensor y = cast(sums, unit.getElementType());
  return y * broadcastTo(unit, y.getSizes());
}

/// Quantises multiples of `unit`, with the scale at `position` and the zero point after it. As in
/// ONNX Runtime, it multiplies them by one f32 factor.
static Tensor requantize(Node &op, Tensor sums, Tensor unit, size_t position = 6) {
  Tensor scale = op.getOperandLike(position, op[position].getElementType(), {});
  Tensor y = scaleSums(sums, unit / cast(scale, unit.getElementType()));
  Tensor one = op.emit.scalar(1, unit.getElementType()), zero = asScalarIfOne(op[position + 1]);
  return op.create<QuantizeOp>(zero.getElementType(), y, one, zero).front();
}

/// A vector of scales or zero points of a left factor has one for each row.
static Tensor alongRows(Tensor part) {
  part = asScalarIfOne(part);
  return part.getRank() == 1 ? insertAxis(part, 1) : part;
}

/// As in MatMul, a vector is a row on the left, and a column on the right.
static Results multiplyIntegers(Node &op, Tensor a, Tensor b, Tensor aZero, Tensor bZero,
                                llvm::function_ref<Tensor(Tensor)> finish) {
  bool isRow = a.getRank() == 1, isColumn = b.getRank() == 1;
  a = isRow ? insertAxis(a, 0) : a;
  b = isColumn ? insertAxis(b, 1) : b;
  aZero = alongRows(getZeroPoint(a, aZero));
  Tensor y =
      finish(op.create<IntegerMatMulOp>(op.getIntegerType(32), a, b, aZero, getZeroPoint(b, bZero))
                 .front());
  y = isRow ? dropAxes(y, Axes::only(-2)) : y;
  return isColumn ? dropAxes(y, Axes::only(-1)) : y;
}

static Results importQLinearMatMul(Node &op) {
  return multiplyIntegers(op, op[0], op[3], op[2], op[5], [&](Tensor sums) {
    return requantize(op, sums, multiplyScales(op, alongRows(op[1]), op[4]));
  });
}

static Tensor convolveIntegers(Node &op, Tensor filter, Tensor zero, Tensor filterZero) {
  Sliding s = getFilterSliding(op, filter.getShape());
  zero = getZeroPoint(op[0], zero);
  return op
      .create<IntegerConvOp>(op.getIntegerType(32), s.pad(op[0], zero), filter, zero,
                             getZeroPoint(filter, filterZero), mlir::Value(), s.strides,
                             s.dilations, s.low, s.high, op.getInt("group", 1))
      .front();
}

static Results importQLinearConv(Node &op) {
  Tensor sums = convolveIntegers(op, op[3], op[2], op[5]);
  if (op.hasFailed())
    return {};
  Sizes channels(sums.getRank() - 1, 1);
  channels.front() = sums.getSize(1);
  auto perChannel = [&](size_t position, Type element) {
    return reshape(op.getOperandLike(position, element, channels.front()), channels);
  };
  if (op[8])
    sums = sums + perChannel(8, sums.getElementType());
  Tensor scale = op.getOperandLike(1, op[1].getElementType(), {}),
         filterScale = asScalarIfOne(op[4]);
  if (filterScale.getRank() > 0)
    filterScale = perChannel(4, scale.getElementType());
  return requantize(op, sums, multiplyScales(op, scale, filterScale));
}

//===----------------------------------------------------------------------===//
// ONNX Runtime's own ops
//===----------------------------------------------------------------------===//

/// A product of integers as real numbers, plus the operand `bias`.
static Results multiplyToReals(Node &op, Tensor a, Tensor aScale, Tensor aZero, Tensor bScale,
                               Tensor bZero) {
  Tensor bias = op.getOperand("bias");
  return multiplyIntegers(op, a, op[1], aZero, bZero, [&](Tensor sums) {
    Tensor y = scaleSums(sums, multiplyScales(op, alongRows(aScale), bScale));
    y = bias ? y + broadcastTo(cast(bias, y.getElementType()), y.getSizes()) : y;
    return cast(y, bScale.getElementType());
  });
}

static Results importDynamicQuantizeMatMul(Node &op) {
  Results a = importDynamicQuantize(op);
  return multiplyToReals(op, a[0], a[1], a[2], op[2], op[3]);
}

static Results importQAttention(Node &op) {
  Tensor x = getSized(op, "input", {-1, -1, -1});
  getSized(op, "weight", {-1, -1});
  return attendProjected(op, multiplyToReals(op, x, op[3], op[6], op[4], op[7]).front());
}

static Results importQGemm(Node &op) {
  if (op[0].getRank() != 2 || op[3].getRank() != 2)
    return op.refuse("A and B must be matrices");
  if (op.has("y_scale") != op.has("y_zero_point"))
    return op.refuse("needs both y_scale and y_zero_point, or neither");
  Tensor a = op.getFlag("transA") ? swapAxes(op[0], 0, 1) : op[0];
  Tensor b = op.getFlag("transB") ? swapAxes(op[3], 0, 1) : op[3];
  return multiplyIntegers(op, a, b, op[2], op[5], [&](Tensor sums) {
    sums = op[6] ? sums + broadcastTo(op[6], sums.getSizes()) : sums;
    Tensor scale = op.getOperandLike(1, getSingleType(op), {}) * op.getReal("alpha", 1);
    Tensor unit = multiplyScales(op, scale, op[4]);
    return op[7] ? requantize(op, sums, unit, 7) : scaleSums(sums, unit);
  });
}

/// Applies `rule` to the real numbers of some operands, and quantises its result. Each of `inputs`
/// is followed by its scale and its zero point, and `output` is the place of the result's.
static Results betweenScales(Node &op, Results (*rule)(Node &), ShapeRef inputs, size_t output) {
  Type real = getSingleType(op);
  llvm::SmallVector<Tensor> reals;
  if (op.has("condition"))
    reals.push_back(op[0]);
  for (int64_t input : inputs) {
    Tensor scale = op.getOperandLike(input + 1, real, {});
    reals.push_back(
        op.create<DequantizeOp>(real, op[input], scale, asScalarIfOne(op[input + 2])).front());
  }
  std::swap(op.operands, reals);
  Results y = rule(op);
  std::swap(op.operands, reals);
  if (op.hasFailed())
    return {};
  Tensor scale = op.getOperandLike(output, real, {});
  return op.create<QuantizeOp>(op[inputs.front()].getElementType(), y.front(), scale,
                               asScalarIfOne(op[output + 1]));
}

/// The standard op that a QLinear op is named after.
static Results applyPlainRule(Node &op) {
  return findRule(op.getKind().split(' ').first.drop_front(strlen("QLinear")))->apply(op);
}

/// Applies a rule that needs the channels second to an image that may have them last.
static Results inLayout(Node &op, bool hasChannelsLast, Results (*rule)(Node &)) {
  int64_t rank = op[0].getRank();
  if (!hasChannelsLast || rank < 2)
    return rule(op);
  auto rotateAxes = [&](Tensor x, int64_t first) {
    auto order = llvm::to_vector(llvm::seq(rank));
    std::rotate(order.begin() + 1, order.begin() + first, order.end());
    return transpose(x, order);
  };
  op.operands[0] = rotateAxes(op[0], rank - 1);
  Results y = rule(op);
  return op.hasFailed() ? Results() : rotateAxes(y.front(), 2);
}

static Results applyPool(Node &op) {
  return inLayout(op, op.getFlag("channels_last"), applyPlainRule);
}

static Results applySoftmax(Node &op) {
  int64_t axis = op.getAxis("axis", op[0].getRank(), -1).value_or(0);
  Axes axes = op.getInt("opset") < 13 ? Axes::startingAt(axis) : Axes::only(axis);
  return function<SoftmaxOp>(op, axes.resolve(op[0]));
}

static Results importQLinearConcat(Node &op) {
  if (op.operands.size() % 3 != 2)
    return op.refuse("each input needs a scale and a zero point");
  Shape inputs;
  for (int64_t input = 2; input < std::ssize(op.operands); input += 3)
    inputs.push_back(input);
  return betweenScales(op, applyPlainRule, inputs, 0);
}

constexpr llvm::StringRef unaryQLinear = "X X_scale X_zero_point? Y_scale Y_zero_point?";
constexpr llvm::StringRef binaryQLinear =
    "A A_scale A_zero_point? B B_scale B_zero_point? C_scale C_zero_point?";

// clang-format off
static const Rule quantRules[] = {
  {"ConvInteger", "x w x_zero_point? w_zero_point?", RULE(convolveIntegers(op, op[1], op[2], op[3])), "The shape of `w` is static"},
  {"DequantizeLinear", "x x_scale x_zero_point?", importDequantize},
  {"DynamicQuantizeLinear", "x", importDynamicQuantize},
  {"MatMulInteger", "A B a_zero_point? b_zero_point?", RULE(multiplyIntegers(op, op[0], op[1], op[2], op[3], std::identity()))},
  {"QLinearConv", "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B?", importQLinearConv,
   "The shape of `w` is static"},
  {"QLinearMatMul", "a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point", importQLinearMatMul,
   "On integers. `y_scale` holds one element"},
  {"QuantizeLinear", "x y_scale y_zero_point?", importQuantize},
  {"com.microsoft.DequantizeLinear", "x x_scale x_zero_point?", importDequantize},
  {"com.microsoft.DynamicQuantizeMatMul", "A B b_scale b_zero_point? bias?", importDynamicQuantizeMatMul},
  {"com.microsoft.MatMulIntegerToFloat", "A B a_scale b_scale a_zero_point? b_zero_point? bias?",
   RULE(multiplyToReals(op, op[0], op[2], op[4], op[3], op[5]))},
  {"com.microsoft.NhwcMaxPool", "x", RULE(inLayout(op, /*hasChannelsLast=*/true, findRule("MaxPool")->apply))},
  {"com.microsoft.QAttention", "input weight bias input_scale weight_scale mask_index? input_zero_point? weight_zero_point? past?",
   importQAttention, "No `do_rotary`, shared buffer or mask of rank 4"},
  {"com.microsoft.QGemm", "A a_scale a_zero_point B b_scale b_zero_point C? y_scale? y_zero_point?", importQGemm},
  {"com.microsoft.QLinearAdd", binaryQLinear, RULE(betweenScales(op, applyPlainRule, {0, 3}, 6))},
  {"com.microsoft.QLinearAveragePool", unaryQLinear, RULE(betweenScales(op, applyPool, {0}, 3))},
  {"com.microsoft.QLinearConcat", "Y_scale Y_zero_point inputs...", importQLinearConcat},
  {"com.microsoft.QLinearConv", "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B?",
   RULE(inLayout(op, op.getFlag("channels_last"), importQLinearConv)), "The shape of `w` is static"},
  {"com.microsoft.QLinearGlobalAveragePool", unaryQLinear, RULE(betweenScales(op, applyPool, {0}, 3))},
  {"com.microsoft.QLinearLeakyRelu", unaryQLinear, RULE(betweenScales(op, applyPlainRule, {0}, 3))},
  {"com.microsoft.QLinearMul", binaryQLinear, RULE(betweenScales(op, applyPlainRule, {0, 3}, 6))},
  {"com.microsoft.QLinearReduceMean", unaryQLinear, RULE(betweenScales(op, applyPlainRule, {0}, 3))},
  {"com.microsoft.QLinearSigmoid", unaryQLinear, RULE(betweenScales(op, applyPlainRule, {0}, 3))},
  {"com.microsoft.QLinearSoftmax", unaryQLinear, RULE(betweenScales(op, applySoftmax, {0}, 3))},
  {"com.microsoft.QLinearWhere", "condition X x_scale x_zero_point Y y_scale y_zero_point z_scale z_zero_point",
   RULE(betweenScales(op, applyPlainRule, {1, 4}, 7))},
  {"com.microsoft.QuantizeLinear", "x y_scale y_zero_point?", importQuantize},
};
// clang-format on

llvm::ArrayRef<Rule> getQuantRules() { return quantRules; }

} // namespace gk::onnx_import

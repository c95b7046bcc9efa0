// The rules for quantised ops.

#include "Rules.h"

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

static Tensor getZeroPoint(Tensor x, Tensor zero) {
  return zero ? asScalarIfOne(zero) : x.getBuilder().scalar(0, x.getElementType());
}

/// Quantises sums whose unit is the product of two scales. As in ONNX Runtime, it multiplies them
/// by one f32 factor.
static Tensor requantize(Node &op, Tensor sums, Tensor lhsScale, Tensor rhsScale) {
  Type f32 = op.emit.getOpBuilder().getF32Type();
  Tensor unit = cast(lhsScale, f32);
  unit = unit * cast(rhsScale, f32);
  Tensor factor = unit / cast(op.getOperandLike(6, op[6].getElementType(), {}), f32);
  Tensor y = cast(sums, f32);
  y = y * broadcastTo(factor, y.getSizes());
  return op
      .create<QuantizeOp>(op[7].getElementType(), y, op.emit.scalar(1, f32), asScalarIfOne(op[7]))
      .front();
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
    return requantize(op, sums, alongRows(op[1]), op[4]);
  });
}

static Tensor convolveIntegers(Node &op, Tensor filter, Tensor zero, Tensor filterZero) {
  Sliding s = getFilterSliding(op, filter.getShape());
  zero = getZeroPoint(op[0], zero);
  return op
      .create<IntegerConvOp>(op.getIntegerType(32), op[0], filter, zero,
                             getZeroPoint(filter, filterZero), s.strides, s.dilations, s.low,
                             s.high, op.getInt("group", 1))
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
  return requantize(op, sums, scale,
                    filterScale.getRank() == 0 ? filterScale
                                               : perChannel(4, scale.getElementType()));
}

// clang-format off
static const Rule quantRules[] = {
  {"ConvInteger", "x w x_zero_point? w_zero_point?", RULE(convolveIntegers(op, op[1], op[2], op[3])), "The shape of `w` is static"},
  {"DequantizeLinear", "x x_scale x_zero_point?", importDequantize},
  {"DynamicQuantizeLinear", "x",
   RULE(op.create<DynamicQuantizeOp>({getByteType(op), op.getElementType(), getByteType(op)}, op[0]))},
  {"MatMulInteger", "A B a_zero_point? b_zero_point?", RULE(multiplyIntegers(op, op[0], op[1], op[2], op[3], std::identity()))},
  {"QLinearConv", "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B?", importQLinearConv,
   "The shape of `w` is static"},
  {"QLinearMatMul", "a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point", importQLinearMatMul,
   "On integers. `y_scale` holds one element"},
  {"QuantizeLinear", "x y_scale y_zero_point?", importQuantize},
};
// clang-format on

llvm::ArrayRef<Rule> getQuantRules() { return quantRules; }

} // namespace gk::onnx_import

// Arithmetic, logic, casts and activations.

#include "Families.h"

#include "Analysis/Ranges.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/QuantOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;

namespace gk::tosa_export {

using Nodes = SmallVector<Node *, 3>;

static RankedTensorType getResultType(Operation *op) { return tensorType(op->getResult(0)); }

static Attribute findOnlyElement(Value x) {
  SplatElementsAttr splat;
  return matchPattern(x, m_Constant(&splat)) ? splat.getSplatValue<Attribute>() : nullptr;
}

/// The operands of `op`, without the repetition that TOSA does itself, for operands of one rank.
static Nodes readBroadcasting(Operation *op, Writer &out) {
  ShapeRef full = getResultType(op).getShape();
  Shape spanned(full.size(), 1);
  SmallVector<Shape> shapes;
  for (Value operand : op->getOperands()) {
    auto repeated = operand.getDefiningOp<BroadcastToOp>();
    ShapeRef own = findOnlyElement(operand) ? ShapeRef()
                   : repeated && repeated.getInput().getType().hasStaticShape()
                       ? repeated.getInput().getType().getShape()
                       : full;
    shapes.emplace_back(full.size() - own.size(), 1).append(own.begin(), own.end());
    for (auto [size, reached] : llvm::zip_equal(shapes.back(), spanned))
      reached = std::max(reached, size);
  }
  if (ShapeRef(spanned) != full)
    shapes.front() = Shape(full);

  Nodes inputs;
  for (auto [operand, shape] : llvm::zip_equal(op->getOperands(), shapes)) {
    auto repeated = operand.getDefiningOp<BroadcastToOp>();
    if (Attribute element = findOnlyElement(operand); isa_and_present<TypedAttr>(element)) {
      inputs.push_back(out.fill(element, shape));
    } else if (repeated && ShapeRef(shape) != full) {
      out.absorb(operand);
      inputs.push_back(out.reshape(out[repeated.getInput()], shape));
    } else {
      inputs.push_back(out[operand]);
    }
  }
  return inputs;
}

static Rule direct(StringRef node) {
  return [node](Operation *op, Writer &out) {
    return out.emit(node, readBroadcasting(op, out), getResultType(op));
  };
}

/// One node for i1, and one for other types.
static Rule byType(StringRef logical, StringRef other) {
  return [=](Operation *op, Writer &out) {
    return direct(getResultType(op).getElementType().isInteger(1) ? logical : other)(op, out);
  };
}

static Node *writeMul(MulOp op, Writer &out) {
  Nodes x = readBroadcasting(op, out);
  return out.emit("tosa.mul", {x[0], x[1], out.number(0, out.getI8Type())}, op.getType());
}

static Node *writeNeg(NegOp op, Writer &out) {
  Node *zero = out.number(0, op.getType().getElementType());
  return out.emit("tosa.negate", {out[op.getInput()], zero, zero}, op.getType());
}

static Node *compareWithZero(Writer &out, StringRef node, Node *x) {
  Node *zero = out.number(0, x->getElementType(), x->getRank());
  return out.emit(node, {x, zero}, x->type.clone(out.getI1Type()));
}

/// `condition ? value : x`.
static Node *replaceWhere(Writer &out, Node *condition, double value, Node *x) {
  Node *constant = out.number(value, x->getElementType(), x->getRank());
  return out.emit("tosa.select", {condition, constant, x}, x->type);
}

/// TOSA leaves a division by 0 undefined.
static Node *writeDiv(DivOp op, Writer &out) {
  if (op.getType().getElementType().isFloat())
    return out.refuse("TOSA divides only integers");
  Nodes x = readBroadcasting(op, out);
  if (matchPattern(op.getRhs(), m_NonZero()))
    return out.emit("tosa.intdiv", x, op.getType());
  Node *isZero = compareWithZero(out, "tosa.equal", x[1]);
  Node *divisor = replaceWhere(out, isZero, 1, x[1]);
  return replaceWhere(out, isZero, 0, out.emit("tosa.intdiv", {x[0], divisor}, op.getType()));
}

static Node *writeShift(Operation *op, Writer &out) {
  if (!getRange(op->getOperand(1)).isWithin({0, getResultType(op).getElementTypeBitWidth() - 1.0}))
    return out.refuse("TOSA shifts only by counts that are known to be less than the width");
  if (isa<ShiftLeftOp>(op))
    return direct("tosa.logical_left_shift")(op, out);
  return out.emit("tosa.arithmetic_right_shift", readBroadcasting(op, out), getResultType(op),
                  {{"round", out.getBoolAttr(false)}});
}

static Node *invert(Writer &out, Node *x) { return out.emit("tosa.logical_not", x, x->type); }

static Node *writeCompare(CompareOp op, Writer &out) {
  using enum Comparison;
  Comparison predicate = op.getPredicate();
  Nodes x = readBroadcasting(op, out);
  if (predicate == Eq || predicate == Ne) {
    bool isLogical = x[0]->getElementType().isInteger(1);
    Node *test = out.emit(isLogical ? "tosa.logical_xor" : "tosa.equal", x, op.getType());
    return isLogical == (predicate == Ne) ? test : invert(out, test);
  }
  if (predicate == Lt || predicate == Le)
    std::swap(x[0], x[1]);
  bool isStrict = predicate == Lt || predicate == Gt;
  return out.emit(isStrict ? "tosa.greater" : "tosa.greater_equal", x, op.getType());
}

/// `x` rounded toward zero, and 0 for NaN.
static Node *roundTowardZero(Writer &out, Node *x) {
  Node *down = out.emit("tosa.floor", x, x->type), *up = out.emit("tosa.ceil", x, x->type);
  Node *isPositive = compareWithZero(out, "tosa.greater", x);
  Node *whole = out.emit("tosa.select", {isPositive, down, up}, x->type);
  Node *isNumber = out.emit("tosa.equal", {x, x}, isPositive->type);
  Node *zero = out.number(0, x->getElementType(), x->getRank());
  return out.emit("tosa.select", {isNumber, whole, zero}, x->type);
}

/// Several multipliers run along the last axis.
static Node *rescale(Writer &out, Node *x, Type to, ArrayRef<int32_t> multipliers,
                     ArrayRef<int8_t> shifts, int64_t inputZero = 0, int64_t resultZero = 0) {
  Type from = x->getElementType(), i8 = out.getI8Type();
  auto zero = [&](int64_t value, Type element) {
    return out.number(static_cast<double>(value), isUnsigned(element) ? i8 : element);
  };
  auto vector = [&](auto numbers, Type element) {
    auto type = RankedTensorType::get(std::ssize(numbers), element);
    return out.constant(DenseElementsAttr::get(type, numbers));
  };
  return out.emit("tosa.rescale",
                  {x, vector(multipliers, out.getI32Type()), vector(shifts, i8),
                   zero(inputZero, from), zero(resultZero, to)},
                  x->type.clone(to),
                  {{"scale32", out.getBoolAttr(true)},
                   {"rounding_mode", out.getStringAttr("SINGLE_ROUND")},
                   {"per_channel", out.getBoolAttr(shifts.size() > 1)},
                   {"input_unsigned", out.getBoolAttr(isUnsigned(from))},
                   {"output_unsigned", out.getBoolAttr(isUnsigned(to))}});
}

/// Between ui8 and i16, which saturates. No other op of TOSA's knows of unsigned numbers.
static Node *rescale(Writer &out, Node *x, Type to) { return rescale(out, x, to, 1 << 30, 30); }

static Node *writeRescale(RescaleOp op, Writer &out) {
  Node *x = out[op.getInput()];
  // TOSA leaves the result undefined unless its input, less the zero, has that many bits at most.
  if (*llvm::min_element(op.getShifts()) < (x->getElementType().isInteger(8) ? 9 : 32))
    return out.refuse("'tosa.rescale' cannot scale up by so much");
  auto order = llvm::to_vector(llvm::seq(x->getRank()));
  if (op.getShifts().size() > 1) {
    int64_t *axis = &order[(op.getAxis() + x->getRank()) % x->getRank()];
    std::rotate(axis, axis + 1, order.end());
  }
  Node *y =
      rescale(out, out.transpose(x, order), op.getType().getElementType(),
              llvm::to_vector_of<int32_t>(op.getMultipliers()),
              llvm::to_vector_of<int8_t>(op.getShifts()), op.getInputZero(), op.getResultZero());
  return out.transpose(y, invertPermutationVector(order), /*restoresLayout=*/true);
}

static Node *writeCast(CastOp op, Writer &out) {
  Node *x = out[op.getInput()];
  Type from = x->getElementType(), to = op.getType().getElementType(), i16 = out.getI16Type();
  if (from.isUnsignedInteger(8))
    x = rescale(out, x, i16);
  if (from.isFloat() && to.isInteger(1))
    return invert(out, compareWithZero(out, "tosa.equal", x));
  if (from.isFloat() && to.isInteger())
    x = roundTowardZero(out, x);
  // TOSA casts i1 and i64 only to and from other integers, and f16 and bf16 not to each other.
  if (from.isInteger(64) || to.isInteger(64) || (from.isInteger(1) && to.isFloat()))
    x = out.cast(x, out.getI32Type());
  else if (from.isFloat() && to.isFloat())
    x = out.cast(x, out.getF32Type());
  if (!to.isUnsignedInteger(8))
    return out.cast(x, to);
  x = out.cast(x, i16);
  if (from.isInteger())
    x = out.emit("tosa.bitwise_and", {x, out.number(UINT8_MAX, i16, x->getRank())}, x->type);
  return rescale(out, x, to);
}

/// A bound that is null is the type's lowest or highest value.
static Node *clamp(Operation *op, Writer &out, Attribute low, Attribute high) {
  Type element = getResultType(op).getElementType();
  unsigned width = element.getIntOrFloatBitWidth();
  auto orLimit = [&](Attribute bound, double real, const APInt &integer) -> Attribute {
    if (bound)
      return bound;
    return element.isFloat() ? Attribute(out.getFloatAttr(element, real))
                             : out.getIntegerAttr(element, integer);
  };
  low = orLimit(low, -HUGE_VAL, APInt::getSignedMinValue(width));
  high = orLimit(high, HUGE_VAL, APInt::getSignedMaxValue(width));
  if (element.isFloat() ? !(cast<FloatAttr>(low).getValue() <= cast<FloatAttr>(high).getValue())
                        : cast<IntegerAttr>(low).getValue().sgt(cast<IntegerAttr>(high).getValue()))
    return out.refuse("the bounds of 'tosa.clamp' must be in order");
  return out.emit("tosa.clamp", out[op->getOperand(0)], getResultType(op),
                  {{"min_val", low}, {"max_val", high}});
}

static Node *writeRelu(ReluOp op, Writer &out) {
  return clamp(op, out, out.getZeroAttr(op.getType().getElementType()), {});
}

static Node *writeClip(ClipOp op, Writer &out) {
  if (op.getInput().getType() != op.getType() ||
      !llvm::all_of(op->getOperands().drop_front(), findOnlyElement))
    return out.refuse("each bound of 'tosa.clamp' is one constant number");
  auto read = [](Value bound) { return bound ? findOnlyElement(bound) : nullptr; };
  return clamp(op, out, read(op.getLow()), read(op.getHigh()));
}

Rows listElementwiseRules() {
  return {
      {"gk.abs", direct("tosa.abs")},
      {"gk.add", direct("tosa.add")},
      {"gk.and", byType("tosa.logical_and", "tosa.bitwise_and")},
      {"gk.ceil", direct("tosa.ceil")},
      {"gk.cos", direct("tosa.cos")},
      {"gk.erf", direct("tosa.erf")},
      {"gk.exp", direct("tosa.exp")},
      {"gk.floor", direct("tosa.floor")},
      {"gk.log", direct("tosa.log")},
      {"gk.max", byType("tosa.logical_or", "tosa.maximum")},
      {"gk.min", byType("tosa.logical_and", "tosa.minimum")},
      {"gk.not", byType("tosa.logical_not", "tosa.bitwise_not")},
      {"gk.or", byType("tosa.logical_or", "tosa.bitwise_or")},
      {"gk.pow", direct("tosa.pow")},
      {"gk.reciprocal", direct("tosa.reciprocal")},
      {"gk.rsqrt", direct("tosa.rsqrt")},
      {"gk.select", direct("tosa.select")},
      {"gk.shift_left", writeShift},
      {"gk.shift_right", writeShift},
      {"gk.sigmoid", direct("tosa.sigmoid")},
      {"gk.sin", direct("tosa.sin")},
      {"gk.sub", direct("tosa.sub")},
      {"gk.tanh", direct("tosa.tanh")},
      {"gk.xor", byType("tosa.logical_xor", "tosa.bitwise_xor")},
      row(writeCast),
      row(writeClip),
      row(writeCompare),
      row(writeDiv),
      row(writeMul),
      row(writeNeg),
      row(writeRelu),
      row(writeRescale),
  };
}

} // namespace gk::tosa_export

// Shape inference for quantising, and products of quantised integers.

#include "gk/Dialect/QuantOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

/// `quantized` is the tensor whose element type the zero has.
template <typename Op>
static llvm::Expected<Shapes> inferScaledShape(Op op, Value quantized) {
  ShapeRule rule;
  ShapeRef input = shapeOf(op.getInput());
  Shape scale;
  rule.atLeast("block", op.getBlock(), 0);
  if (op.getBlock() > 0 || !shapeOf(op.getScale()).empty())
    scale = {rule.sizeAlong(op.getAxis(), input)};
  if (rule && op.getBlock() > 0) {
    int64_t size = scale.front();
    scale.assign(input.begin(), input.end());
    scale[rule.check(normalizeAxis(op.getAxis(), std::ssize(input)))] =
        size == unknownSize ? size : llvm::divideCeilSigned(size, op.getBlock());
  }
  rule.hasShape("zero", op.getZero(), rule.hasShape("scale", op.getScale(), scale));
  if (op.getZero() && getElementTypeOrSelf(op.getZero()) != getElementTypeOrSelf(quantized))
    rule.check(mistake("'zero' holds {0}, but should hold {1}", getElementTypeOrSelf(op.getZero()),
                       getElementTypeOrSelf(quantized)));
  return rule.give({Shape(input)});
}

llvm::Expected<Shapes> QuantizeOp::inferShapes() {
  return inferScaledShape(*this, (*this)->getResult(0));
}

LogicalResult QuantizeOp::verify() {
  if (getBits() != 0 && getType().getElementType().isFloat())
    return emitOpError() << "'bits' needs a result of integers";
  int64_t width = getType().getElementTypeBitWidth();
  if (getBits() < 0 || getBits() > width)
    return emitOpError() << "'bits' must lie in [1, " << width << "], not " << getBits();
  return success();
}

llvm::Expected<Shapes> DequantizeOp::inferShapes() { return inferScaledShape(*this, getInput()); }

llvm::Expected<Shapes> DynamicQuantizeOp::inferShapes() {
  return Shapes{Shape(shapeOf(getInput())), {}, {}};
}

llvm::Expected<Shapes> IntegerMatMulOp::inferShapes() {
  ShapeRule rule;
  rule.hasRankFrom("lhs", getLhs(), 2);
  rule.hasRankFrom("rhs", getRhs(), 2);
  if (!rule)
    return rule.give();
  Shape lhs(shapeOf(getLhs())), rhs(shapeOf(getRhs()));
  rhs.end()[-2] = lhs.back();
  rule.hasShape("rhs", getRhs(), rhs);
  lhs.back() = rhs.end()[-2] = 1;
  rule.broadcastsTo("lhs_zero", getLhsZero(), lhs);
  rule.broadcastsTo("rhs_zero", getRhsZero(), rhs);
  return rule.give({rule.check(inferBroadcastShape(lhs, rhs))});
}

llvm::Expected<Shapes> IntegerConvOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput()), filter = shapeOf(getFilter());
  rule.hasRankFrom("input", getInput(), 2);
  rule.hasRank("filter", getFilter(), input.size());
  rule.hasRank("input_zero", getInputZero(), 0);
  rule.atLeast("groups", getGroups(), 1);
  if (ShapedType::isDynamicShape(filter))
    rule.fail("the filter's shape " + formatShape(filter) + " must be static");
  if (!rule)
    return rule.give();
  Shape expected(filter);
  expected[1] = rule.divide(input[1], getGroups(), "input channels");
  rule.divide(filter[0], getGroups(), "output channels");
  rule.hasShape("filter", getFilter(), expected);
  if (!shapeOf(getFilterZero()).empty())
    rule.hasShape("filter_zero", getFilterZero(), filter[0]);
  rule.hasShape("bias", getBias(), filter[0]);
  Shape result{input[0], filter[0]};
  result.append(rule.slide(input.drop_front(2), filter.drop_front(2), getStrides(), getDilations(),
                           getLow(), getHigh()));
  return rule.give({result});
}

llvm::Expected<Shapes> RescaleOp::inferShapes() {
  ShapeRule rule;
  auto liesIn = [&](StringRef name, int64_t number, int64_t low, int64_t high) {
    if (number < low || number > high)
      rule.check(mistake("'{0}' must lie in [{1}, {2}], not {3}", name, low, high, number));
  };
  auto isZeroOf = [&](StringRef name, int64_t zero, Value tensor) {
    bool isByte = getElementTypeOrSelf(tensor).isInteger(8);
    liesIn(name, zero, isByte ? INT8_MIN : 0, isByte ? INT8_MAX : 0);
  };
  isZeroOf("input_zero", getInputZero(), getInput());
  isZeroOf("result_zero", getResultZero(), (*this)->getResult(0));
  Shape input(shapeOf(getInput()));
  size_t count = getMultipliers().size();
  if (count != 1 && rule.sizeAlong(getAxis(), input) != static_cast<int64_t>(count))
    rule.fail("there must be one multiplier, or one for each index along a static axis");
  rule.hasEntries("shifts", getShifts(), count);
  for (auto [multiplier, shift] : llvm::zip(getMultipliers(), getShifts())) {
    liesIn("multipliers", multiplier, 0, INT32_MAX);
    liesIn("shifts", shift, 2, 62);
  }
  return rule.give({input});
}

#define GET_OP_CLASSES
#include "gk/Dialect/QuantOps.cpp.inc"

template <>
void GkDialect::addFamily<QuantFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/QuantOps.cpp.inc"
      >();
}

// Shape inference for windows, filter banks and the Fourier transform.

#include "gk/Dialect/SignalOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

static ParseResult parseSize(OpAsmParser &parser,
                             std::optional<OpAsmParser::UnresolvedOperand> &value,
                             IntegerAttr &number) {
  if (OptionalParseResult parsed = parser.parseOptionalOperand(value.emplace()); parsed.has_value())
    return *parsed;
  value.reset();
  return parser.parseAttribute(number, parser.getBuilder().getI64Type());
}

static void printSize(OpAsmPrinter &printer, Operation *, Value value, IntegerAttr number) {
  if (value)
    printer << value;
  else
    printer.printAttributeWithoutType(number);
}

llvm::Expected<Shapes> CosineWindowOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("coefficients", getCoefficients(), 1);
  rule.atLeast("size", getSize().value_or(0), 0);
  if (getSize().has_value() == static_cast<bool>(getDynamicSize()))
    rule.fail("'size' must be either a number or an operand");
  return rule.give({Shape{getSize().value_or(unknownSize)}});
}

llvm::Expected<Shapes> MelWeightsOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("low", getLow(), 0);
  rule.hasRank("high", getHigh(), 0);
  rule.atLeast("bands", getBands(), 0);
  rule.atLeast("length", getLength(), 1);
  rule.atLeast("rate", getRate(), 1);
  return rule.give({Shape{getLength() / 2 + 1, getBands()}});
}

llvm::Expected<Shapes> DftOp::inferShapes() {
  ShapeRule rule;
  Shape shape(shapeOf(getInput()));
  rule.hasRankFrom("input", getInput(), 2);
  int64_t axis = rule.check(normalizeAxis(getAxis(), std::ssize(shape)));
  rule.atLeast("length", getLength().value_or(1), 1);
  if (getLength() && getDynamicLength())
    rule.fail("'length' must be either a number or an operand");
  if (!rule)
    return rule.give();
  if (axis + 1 == std::ssize(shape))
    rule.fail("the axis must not be the last, which holds the parts of a number");
  if (!llvm::is_contained<int64_t>({1, 2, unknownSize}, shape.back()))
    rule.fail("'input' has shape " + formatShape(shape) + ", whose last size should be 1 or 2");
  bool givesHalf = getOnesided() && !getInverse(), takesHalf = getOnesided() && getInverse();
  if (givesHalf && shape.back() == 2)
    rule.fail("a one-sided transform needs a real input");
  int64_t &size = shape[axis];
  if (takesHalf && size != unknownSize)
    size = 2 * std::max<int64_t>(size - 1, 0);
  size = getDynamicLength() ? unknownSize : getLength().value_or(size);
  if (givesHalf && size != unknownSize)
    size = size / 2 + 1;
  shape.back() = takesHalf ? 1 : 2;
  return rule.give({shape});
}

#define GET_OP_CLASSES
#include "gk/Dialect/SignalOps.cpp.inc"

template <>
void GkDialect::addFamily<SignalFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/SignalOps.cpp.inc"
      >();
}

// Shape inference for resampling.

#include "gk/Dialect/ResampleOps.h"

#include "Families.h"
#include "Resizing.h"
#include "ShapeRule.h"

#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

static ParseResult parseExactFloats(OpAsmParser &parser, DenseF32ArrayAttr &list) {
  SmallVector<float> numbers;
  ParseResult result = parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    APFloat number(0.0F);
    ParseResult parsed = parser.parseFloat(APFloat::IEEEsingle(), number);
    numbers.push_back(number.convertToFloat());
    return parsed;
  });
  list = parser.getBuilder().getDenseF32ArrayAttr(numbers);
  return result;
}

/// MLIR's own short form has only seven digits, which can change a size.
static void printExactFloats(OpAsmPrinter &printer, Operation *, DenseF32ArrayAttr list) {
  printer << '[';
  llvm::interleaveComma(list.asArrayRef(), printer,
                        [&](float number) { printer.printFloat(APFloat(number)); });
  printer << ']';
}

static void checkInterpolable(ShapeRule &rule, Value input, StringRef mode) {
  Type element = getElementTypeOrSelf(input);
  if (mode != "nearest" && (element.isInteger(1) || isa<ComplexType>(element)))
    rule.fail(llvm::formatv("{0} elements need the mode 'nearest', not '{1}'", element, mode));
}

/// The result's size along each of the op's axes, where the input has `sizes`.
static Shape inferResizedSizes(ResizeOp op, ShapeRule &rule, ShapeRef sizes) {
  Shape counts(op.getSizes().value_or(ShapeRef()));
  rule.listsSizes("sizes", counts, op.getDynamicSizes());
  for (Value factor : op.getFactors())
    rule.hasRank("factors", factor, 0);
  if (!op.getFactors().empty()) {
    rule.hasEntries("factors", Shape(op.getFactors().size()), sizes.size());
    if (op.getScales() || op.getFit() != "stretch")
      rule.fail("'factors' goes with neither 'scales' nor 'fit'");
  }
  if (std::optional<ArrayRef<float>> scales = op.getScales()) {
    if (!counts.empty() || op.getFit() != "stretch")
      rule.fail("'scales' goes with neither 'sizes' nor 'fit'");
    rule.hasEntries("scales", Shape(scales->size()), sizes.size());
    for (auto [size, scale] : llvm::zip(sizes, *scales)) {
      if (std::isnan(scale) || scale < 0x1p-32F || scale > 0x1p24F)
        rule.fail(llvm::formatv("a scale must lie in [2^-32, 2^24], not {0:e}", scale));
      counts.push_back(rule && size != unknownSize ? scaleSize(size, scale).getStatic()
                                                   : unknownSize);
    }
    return counts;
  }
  rule.hasEntries("sizes", counts, sizes.size());
  if (!rule || op.getFit() == "stretch" || sizes.empty())
    return counts;
  if (ShapedType::isDynamicShape(counts) || ShapedType::isDynamicShape(sizes))
    return Shape(sizes.size(), unknownSize);
  SizeRatio ratio = findExtremeRatio(Sizes(ShapeRef(counts)), Sizes(sizes),
                                     /*least=*/op.getFit() == "not_larger");
  return llvm::map_to_vector(sizes, [&](int64_t size) { return ratio.times(size).getStatic(); });
}

llvm::Expected<Shapes> ResizeOp::inferShapes() {
  ShapeRule rule;
  Shape result(shapeOf(getInput()));
  rule.check(normalizeAxes(getAxes(), std::ssize(result)));
  checkInterpolable(rule, getInput(), getMode());
  if ((getCoordinates() == "tf_crop_and_resize") != static_cast<bool>(getRegion()))
    rule.fail("the coordinates 'tf_crop_and_resize' need a region, and no others take one");
  rule.hasShape("region", getRegion(), 2 * std::ssize(getAxes()));
  Shape sizes =
      llvm::map_to_vector(getAxes(), [&](int64_t axis) { return rule.sizeAlong(axis, result); });
  Shape counts = inferResizedSizes(*this, rule, sizes);
  if (!rule)
    return rule.give();
  for (auto [axis, size, count] : llvm::zip_equal(getAxes(), sizes, counts)) {
    if (size == 0 && count > 0)
      rule.fail(llvm::formatv("axis {0} is empty, and cannot be resized to {1}", axis, count));
    result[axis < 0 ? axis + std::ssize(result) : axis] = count;
  }
  return rule.give({result});
}

llvm::Expected<Shapes> GridSampleOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  rule.hasRankFrom("input", getInput(), 3);
  rule.hasRank("grid", getGrid(), input.size());
  checkInterpolable(rule, getInput(), getMode());
  if (!rule)
    return rule.give();
  Shape expected(input.size(), unknownSize);
  expected.front() = input[0];
  expected.back() = std::ssize(input) - 2;
  Shape result = rule.hasShape("grid", getGrid(), expected);
  result.pop_back();
  return rule.give({rule.insert(result, 1, input[1])});
}

llvm::Expected<Shapes> AffineGridOp::inferShapes() {
  ShapeRule rule;
  int64_t rank = std::ssize(getSizes());
  rule.listsSizes("sizes", getSizes(), getDynamicSizes());
  Shape result{rule.hasShape("input", getInput(), {unknownSize, rank, rank + 1}).front()};
  llvm::append_range(result, getSizes());
  result.push_back(rank);
  return rule.give({result});
}

template <typename Op>
static llvm::Expected<Shapes> inferRegionShapes(Op op, ShapeRule rule = {}) {
  rule.hasRank("input", op.getInput(), 4);
  rule.hasEntries("bins", op.getBins(), 2);
  rule.atLeast("bins", op.getBins(), 1);
  rule.isPositive("scale", op.getScale());
  int64_t count = rule.hasShape("boxes", op.getBoxes(), {unknownSize, 4}).front();
  count = rule.hasShape("images", op.getImages(), count).front();
  if (!rule)
    return rule.give();
  return rule.give({{count, shapeOf(op.getInput())[1], op.getBins()[0], op.getBins()[1]}});
}

llvm::Expected<Shapes> RoiAlignOp::inferShapes() {
  ShapeRule rule;
  rule.atLeast("samples", getSamples(), 0);
  return inferRegionShapes(*this, rule);
}

llvm::Expected<Shapes> RoiPoolOp::inferShapes() { return inferRegionShapes(*this); }

template <typename Op>
static llvm::Expected<Shapes> inferAdaptiveShapes(Op op) {
  ShapeRule rule;
  ShapeRef input = shapeOf(op.getInput()), sizes = op.getSizes();
  rule.listsSizes("sizes", sizes, op.getDynamicSizes());
  rule.hasRankFrom("input", op.getInput(), sizes.size());
  if (!rule)
    return rule.give();
  if (llvm::is_contained(input.take_back(sizes.size()), 0))
    rule.fail("'input' has shape " + formatShape(input) + ", but no pooled axis may be empty");
  Shape result(input.drop_back(sizes.size()));
  llvm::append_range(result, sizes);
  return rule.give(Shapes(op->getNumResults(), result));
}

llvm::Expected<Shapes> AdaptiveAveragePoolOp::inferShapes() { return inferAdaptiveShapes(*this); }
llvm::Expected<Shapes> AdaptiveAveragePoolGradOp::inferShapes() {
  return inferAdaptiveShapes(*this);
}
llvm::Expected<Shapes> AdaptiveMaxPoolOp::inferShapes() { return inferAdaptiveShapes(*this); }

#define GET_OP_CLASSES
#include "gk/Dialect/ResampleOps.cpp.inc"

template <>
void GkDialect::addFamily<ResampleFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ResampleOps.cpp.inc"
      >();
}

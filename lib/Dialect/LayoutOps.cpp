// Shape inference for the ops that cut, join and fill tensors.

#include "gk/Dialect/LayoutOps.h"

#include "Families.h"
#include "ShapeRule.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace gk;

/// How many elements `begin:end:step` takes from an axis of `size`.
static int64_t countSliced(int64_t size, int64_t begin, int64_t end, int64_t step) {
  if (size == unknownSize)
    return unknownSize;
  int64_t lowest = step > 0 ? 0 : -1;
  auto resolve = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, lowest + size);
  };
  return std::max<int64_t>(llvm::divideCeilSigned(resolve(end) - resolve(begin), step), 0);
}

llvm::Expected<Shapes> StridedSliceOp::inferShapes() {
  ShapeRule rule;
  Shape result(shapeOf(getInput()));
  rule.hasEntries("begins", getBegins(), result.size());
  rule.hasEntries("ends", getEnds(), result.size());
  rule.hasEntries("steps", getSteps(), result.size());
  if (llvm::is_contained(getSteps(), 0))
    rule.fail("a step may not be 0");
  if (!rule)
    return rule.give();
  for (auto [axis, size] : llvm::enumerate(result))
    size = countSliced(size, getBegins()[axis], getEnds()[axis], getSteps()[axis]);
  return rule.give({result});
}

llvm::Expected<Shapes> SplitOp::inferShapes() {
  ShapeRule rule;
  Shape piece(shapeOf(getInput()));
  int64_t axis = rule.check(normalizeAxis(getAxis(), std::ssize(piece)));
  if (getNumResults() == 0)
    rule.fail("needs at least one result");
  if (rule)
    piece[axis] = rule.divide(piece[axis], getNumResults(), "elements");
  return rule.give(Shapes(getNumResults(), piece));
}

llvm::Expected<Shapes> StackOp::inferShapes() {
  if (getInputs().empty())
    return llvm::createStringError("there is nothing to stack");
  ShapeRule rule;
  Shape common(shapeOf(getInputs().front()));
  for (Value input : getInputs())
    common = rule.hasShape("input", input, common);
  return rule.give({rule.insert(common, getAxis(), getNumOperands())});
}

llvm::Expected<Shapes> FlattenOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  int64_t cut = rule.boundary(getAxis(), input);
  return rule.give({Shape{multiplyAll(input.take_front(cut)), multiplyAll(input.drop_front(cut))}});
}

llvm::Expected<Shapes> OneHotOp::inferShapes() {
  ShapeRule rule;
  rule.atLeast("depth", getDepth(), 0);
  rule.holdsOneElement("on", getOn());
  rule.holdsOneElement("off", getOff());
  return rule.give({rule.insert(shapeOf(getIndices()), getAxis(), getDepth())});
}

llvm::Expected<Shapes> EyeLikeOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("input", getInput(), 2);
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> TriangleOp::inferShapes() {
  ShapeRule rule;
  rule.hasRankFrom("input", getInput(), 2);
  rule.holdsOneElement("diagonal", getDiagonal());
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> ExtendOp::inferShapes() {
  ShapeRule rule;
  return rule.give({rule.check(inferPadShape(shapeOf(getInput()), getLow(), getHigh()))});
}

llvm::Expected<Shapes> DynamicPadOp::inferShapes() {
  ShapeRule rule;
  Shape shape(shapeOf(getInput()));
  auto checkCounts = [&](StringRef name, ShapeRef counts, ValueRange values) {
    rule.hasEntries(name, counts, shape.size());
    auto dropSign = [](int64_t count) { return count == unknownSize ? count : std::abs(count); };
    rule.listsSizes(name, llvm::map_to_vector(counts, dropSign), values);
  };
  checkCounts("low", getLow(), getDynamicLow());
  checkCounts("high", getHigh(), getDynamicHigh());
  rule.hasRank("padding", getPadding(), 0);
  if ((getMode() == "constant") != static_cast<bool>(getPadding()))
    rule.fail("the mode 'constant' needs a padding, and no other takes one");
  else if (getPadding() && getElementTypeOrSelf(getPadding()) != getElementTypeOrSelf(getInput()))
    rule.fail("the padding must have the input's element type");
  if (!rule)
    return rule.give();
  for (auto [size, low, high] : llvm::zip_equal(shape, getLow(), getHigh())) {
    size = ShapedType::isDynamicShape({size, low, high}) ? unknownSize : size + low + high;
    if (size != unknownSize && size < 0)
      rule.fail("it removes more elements than an axis of " + formatShape(shapeOf(getInput())) +
                " has");
  }
  return rule.give({shape});
}

llvm::Expected<Shapes> DepthToSpaceOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("input", getInput(), 4);
  rule.atLeast("block", getBlock(), 1);
  if (!rule)
    return rule.give();
  ShapeRef deep = shapeOf(getInput());
  int64_t block = getBlock();
  return rule.give({Shape{deep[0], rule.divide(deep[1], multiplyAll({block, block}), "channels"),
                          multiplyAll({deep[2], block}), multiplyAll({deep[3], block})}});
}

llvm::Expected<Shapes> SpaceToDepthOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("input", getInput(), 4);
  rule.atLeast("block", getBlock(), 1);
  if (!rule)
    return rule.give();
  ShapeRef wide = shapeOf(getInput());
  int64_t block = getBlock();
  return rule.give(
      {Shape{wide[0], multiplyAll({wide[1], block, block}), rule.divide(wide[2], block, "rows"),
             rule.divide(wide[3], block, "columns")}});
}

#define GET_OP_CLASSES
#include "gk/Dialect/LayoutOps.cpp.inc"

template <>
void GkDialect::addFamily<LayoutFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/LayoutOps.cpp.inc"
      >();
}

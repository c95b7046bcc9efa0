// Shape inference for the ops on patches.

#include "gk/Dialect/PatchOps.h"

#include "Families.h"
#include "ShapeRule.h"

#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

/// What both convolutions ask of their input, their filter and their groups.
template <typename Op>
static ShapeRule checkFilter(Op op) {
  ShapeRule rule;
  rule.hasRankFrom("input", op.getInput(), 3);
  rule.hasRank("filter", op.getFilter(), shapeOf(op.getInput()).size());
  rule.atLeast("groups", op.getGroups(), 1);
  if (!rule)
    return rule;
  if (ShapeRef window = shapeOf(op.getFilter()).drop_front(2); ShapedType::isDynamicShape(window))
    rule.fail("the filter's window " + formatShape(window) + " must be static");
  return rule;
}

llvm::Expected<Shapes> ConvTransposeOp::inferShapes() {
  ShapeRule rule = checkFilter(*this);
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(getInput()), window = shapeOf(getFilter()).drop_front(2);
  Shape filter(input.size(), unknownSize);
  filter[0] = input[1];
  filter = rule.hasShape("filter", getFilter(), filter);
  rule.divide(filter[0], getGroups(), "input channels");
  Shape result{input[0], multiplyAll({filter[1], getGroups()})};
  rule.hasShape("bias", getBias(), result[1]);
  // Either end may move in either direction.
  auto magnitudes = [](ShapeRef list) {
    return llvm::map_to_vector(list, [](int64_t x) { return std::abs(std::max(x, -INT64_MAX)); });
  };
  rule.slide(Shape(window.size(), unknownSize), window, getStrides(), getDilations(),
             magnitudes(getLow()), magnitudes(getHigh()));
  for (size_t axis = 0; rule && axis < window.size(); ++axis) {
    Size reach = Size(window[axis] - 1) * getDilations()[axis];
    rule.check(checkShape(reach.getStatic()));
    if (input[axis + 2] == unknownSize) {
      result.push_back(unknownSize);
      continue;
    }
    Size whole = Size(input[axis + 2] - 1) * getStrides()[axis] + reach + 1;
    result.push_back((whole - getLow()[axis] - getHigh()[axis]).getStatic());
    if (result.back() < 0)
      rule.fail(llvm::formatv("'low' and 'high' cut more than the {0} elements off axis {1}",
                              whole.getStatic(), axis + 2));
  }
  return rule.give({result});
}

llvm::Expected<Shapes> ConvFilterGradOp::inferShapes() {
  ShapeRule rule;
  rule.hasRankFrom("input", getInput(), 3);
  rule.atLeast("groups", getGroups(), 1);
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(getInput());
  Shape dy{input[0], unknownSize};
  dy.append(rule.slide(input.drop_front(2), getWindow(), getStrides(), getDilations(), getLow(),
                       getHigh()));
  dy = rule.hasShape("dy", getDy(), dy);
  if (!rule)
    return rule.give();
  rule.divide(dy[1], getGroups(), "output channels");
  Shape result{dy[1], rule.divide(input[1], getGroups(), "input channels")};
  llvm::append_range(result, getWindow());
  return rule.give({result});
}

llvm::Expected<Shapes> Col2ImOp::inferShapes() {
  ShapeRule rule;
  rule.hasRank("input", getInput(), 3);
  rule.listsSizes("sizes", getSizes(), getDynamicSizes());
  if (getSizes().empty())
    rule.fail("'sizes' must not be empty");
  Shape positions =
      rule.slide(getSizes(), getWindow(), getStrides(), getDilations(), getLow(), getHigh());
  Shape input =
      rule.hasShape("input", getInput(), {unknownSize, unknownSize, multiplyAll(positions)});
  Shape result{input[0], rule.divide(input[1], multiplyAll(getWindow()), "rows of patches")};
  llvm::append_range(result, getSizes());
  return rule.give({result});
}

llvm::Expected<Shapes> DeformConvOp::inferShapes() {
  ShapeRule rule = checkFilter(*this);
  rule.atLeast("offset_groups", getOffsetGroups(), 1);
  if (!rule)
    return rule.give();
  ShapeRef input = shapeOf(getInput()), window = shapeOf(getFilter()).drop_front(2);
  Shape filter(shapeOf(getFilter()));
  filter[1] = rule.divide(input[1], getGroups(), "input channels");
  rule.divide(input[1], getOffsetGroups(), "input channels");
  rule.divide(filter[0], getGroups(), "output channels");
  rule.hasShape("filter", getFilter(), filter);
  rule.hasShape("bias", getBias(), filter[0]);
  int64_t moved = multiplyAll({getOffsetGroups(), multiplyAll(window)});
  Shape result{input[0], moved};
  result.append(
      rule.slide(input.drop_front(2), window, getStrides(), getDilations(), getLow(), getHigh()));
  rule.hasShape("mask", getMask(), result);
  result[1] = multiplyAll({moved, std::ssize(window)});
  rule.hasShape("offsets", getOffsets(), result);
  result[1] = filter[0];
  return rule.give({result});
}

#define GET_OP_CLASSES
#include "gk/Dialect/PatchOps.cpp.inc"

template <>
void GkDialect::addFamily<PatchFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/PatchOps.cpp.inc"
      >();
}

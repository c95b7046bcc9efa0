// The convolution primitive.

#include "gk/Dialect/ConvolutionOps.h"

#include "Families.h"
#include "SizeRule.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/ConvolutionOps.cpp.inc"

template <>
void GkDialect::addFamily<ConvolutionFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ConvolutionOps.cpp.inc"
      >();
}

LogicalResult ConvolveOp::verify() { return verifyProductType(*this); }

void ConvolveOp::inferSizes(SizeRule &rule) {
  SizeFormulas input = sizesOf(getInput()), filter = sizesOf(getFilter());
  if (input.size() < 2 || filter.size() != input.size())
    return rule.fail("shapes {0} and {1} are not (N, C, space...) and (O, C / groups, window...)",
                     formatSizes(input), formatSizes(filter));
  auto isPositive = [](int64_t number) { return number > 0; };
  ShapeRef window = shapeOf(getFilter()).drop_front(2);
  if (!llvm::all_of(window, isPositive))
    return rule.fail("the filter's window {0} must be static and positive", formatShape(window));
  for (auto [name, list] : {std::pair("strides", getStrides()), {"dilations", getDilations()}})
    if (list.size() != window.size() || !llvm::all_of(list, isPositive))
      return rule.fail("'{0}' is {1}, but needs a positive entry for each of the {2} spatial axes",
                       name, formatShape(list), window.size());

  int64_t groups = getGroups();
  if (groups < 1)
    return rule.fail("'groups' is {0}, but must be at least 1", groups);
  if (groups > 1 &&
      (!getFilter().getType().hasStaticShape() || filter[0].getStatic() % groups != 0))
    return rule.fail("the filter's shape {0} must be static, and start with a multiple of the {1} "
                     "groups",
                     formatSizes(filter), groups);
  if (!rule.unify(input[1], filter[1] * groups, "the input and the filter differ in channels"))
    return rule.fail("the input has {0} channels, but the filter takes {1}", input[1].getStatic(),
                     (filter[1] * groups).getStatic());

  SizeFormulas result{input[0], filter[0]};
  for (auto [space, size, stride, dilation] :
       llvm::zip_equal(llvm::drop_begin(input, 2), window, getStrides(), getDilations()))
    result.push_back(countWindows(space, size, stride, dilation));
  rule.giveNew(result);
}

// The sorting primitive.

#include "gk/Dialect/SortingOps.h"

#include "Families.h"
#include "SizeRule.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace gk;

void ArgsortOp::inferSizes(SizeRule &rule) {
  SizeFormulas sizes = sizesOf(getInput()),
               counts = rule.fillIn("count", getCount(), getDynamicCount());
  if (counts.size() != 1)
    return rule.fail("'count' is {0}, but needs one entry", formatShape(getCount()));
  if (!rule.check(checkAxis(getAxis(), std::ssize(sizes))))
    return;
  // So that an element of 32 bits and its index fit into one word.
  constexpr int64_t longestRow = int64_t(1) << 32;
  SizeFormula &length = sizes[getAxis()], &count = counts.front();
  if (!rule.isWithin(longestRow, length, 0, 1))
    return rule.fail("a row has {0} elements, but can have at most {1}", length.number, longestRow);
  if (!rule.isNonNegative(count) || !rule.isWithin(length, count, 0, 1))
    return rule.fail("'count' is {0}, but must lie between 0 and the size of axis {1} of {2}",
                     count.number, getAxis(), formatSizes(sizes));
  length = count;
  rule.give(sizes);
}

#define GET_OP_CLASSES
#include "gk/Dialect/SortingOps.cpp.inc"

template <>
void GkDialect::addFamily<SortingFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/SortingOps.cpp.inc"
      >();
}

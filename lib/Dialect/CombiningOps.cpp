// Reductions, scans and matrix products.

#include "Families.h"
#include "SizeRule.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/CombiningOps.cpp.inc"

template <>
void GkDialect::addFamily<CombiningFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/CombiningOps.cpp.inc"
      >();
}

void ReduceOp::inferSizes(SizeRule &rule) {
  if (!llvm::is_sorted(getAxes(), std::less_equal<>()))
    return rule.fail("axes {0} do not ascend", formatShape(getAxes()));
  SizeFormulas sizes = sizesOf(getInput());
  for (int64_t axis : getAxes())
    if (rule.check(checkAxis(axis, std::ssize(sizes))))
      sizes[axis] = 1;
  rule.give(sizes);
}

OpFoldResult ReduceOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : OpFoldResult();
}

void ScanOp::inferSizes(SizeRule &rule) {
  rule.check(checkAxis(getAxis(), getInput().getType().getRank()));
  rule.give(sizesOf(getInput()));
}

LogicalResult MatMulOp::verify() { return verifyProductType(*this); }

void MatMulOp::inferSizes(SizeRule &rule) {
  SizeFormulas sizes = sizesOf(getLhs()), rhs = sizesOf(getRhs());
  size_t rank = sizes.size();
  bool fits = rank >= 2 && rhs.size() == rank;
  for (size_t axis = 0; fits && axis < rank - 2; ++axis)
    fits = rule.unify(sizes[axis], rhs[axis], "batch sizes differ");
  if (!fits || !rule.unify(sizes.back(), rhs[rank - 2], "the contracted sizes differ"))
    return rule.fail("shapes {0} and {1} are not (batch..., M, K) and (batch..., K, N)",
                     formatShape(shapeOf(getLhs())), formatSizes(rhs));
  sizes.back() = rhs.back();
  rule.giveNew(sizes);
}

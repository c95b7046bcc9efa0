// Rules for views. The folders already merge a chain of views of one kind.

#include "Families.h"
#include "Rewriting.h"

#include "Dialect/Sizes.h"
#include "Expand/Views.h"

using namespace mlir;
using namespace gk;

/// Those of `axes` along which the size of `tensor` may not be 1.
static SmallVector<int64_t> keepLongAxes(Value tensor, ArrayRef<int64_t> axes) {
  return llvm::filter_to_vector(
      axes, [&](int64_t axis) { return tensorType(tensor).getDimSize(axis) != 1; });
}

static SmallVector<int64_t> findLongAxes(Value tensor) {
  return keepLongAxes(tensor, llvm::to_vector(llvm::seq(tensorType(tensor).getRank())));
}

namespace {

/// A transpose that moves only axes of size 1 is a reshape.
struct TransposeToReshape : OpRewritePattern<TransposeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TransposeOp op, PatternRewriter &rewriter) const override {
    if (!llvm::is_sorted(keepLongAxes(op.getInput(), op.getPermutation())))
      return failure();
    return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
      Tensor x = build.tensor(op.getInput());
      return reshape(x, pick<Size>(x.getSizes(), op.getPermutation()));
    });
  }
};

/// transpose(reshape(transpose(x))) = reshape(transpose(transpose(x))), if the reshape only adds or
/// drops axes of size 1. The two transposes then fold into one.
struct JoinTransposes : OpRewritePattern<TransposeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TransposeOp op, PatternRewriter &rewriter) const override {
    auto between = findProducer<ReshapeOp>(op.getInput());
    auto inner = between ? findProducer<TransposeOp>(between.getInput()) : nullptr;
    if (!inner)
      return failure();
    SmallVector<int64_t> before = findLongAxes(inner), after = findLongAxes(between);
    auto isKept = [&](int64_t from, int64_t to) {
      return findSizeSource(inner, from) == findSizeSource(between, to);
    };
    if (!llvm::equal(before, after, isKept))
      return failure();

    SmallVector<int64_t> moved = keepLongAxes(between, op.getPermutation());
    auto permutation = llvm::to_vector(llvm::seq(inner.getType().getRank()));
    for (auto [place, axis] : llvm::zip_equal(before, moved))
      permutation[place] = before[llvm::find(after, axis) - after.begin()];
    return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
      Tensor joined = transpose(build.tensor(inner), permutation);
      return reshape(joined, pick<Size>(build.tensor(between).getSizes(), op.getPermutation()));
    });
  }
};

/// A broadcast adds leading axes by itself, and needs no reshape to do that first.
struct BroadcastPastReshape : OpRewritePattern<BroadcastToOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(BroadcastToOp op, PatternRewriter &rewriter) const override {
    auto inner = findProducer<ReshapeOp>(op.getInput());
    if (!inner)
      return failure();
    ShapeRef before = inner.getInput().getType().getShape(), after = inner.getType().getShape();
    if (ShapedType::isDynamicShape(after) || before.size() >= after.size() ||
        before != after.take_back(before.size()) || llvm::is_contained(before, 0))
      return failure();
    rewriter.replaceOpWithNewOp<BroadcastToOp>(op, op.getType(), inner.getInput(), op.getSizes());
    return success();
  }
};

/// A broadcast that repeats nothing is a reshape.
struct BroadcastToReshape : OpRewritePattern<BroadcastToOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(BroadcastToOp op, PatternRewriter &rewriter) const override {
    return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
      if (!findRepeatedAxes(build.tensor(op.getInput()), getResultSizes(build, op)).empty())
        return Tensor();
      return build.create<ReshapeOp>(op.getType(), op.getInput(), op.getSizes());
    });
  }
};

} // namespace

void gk::addViewRules(RewritePatternSet &rules) {
  rules.add<TransposeToReshape>(rules.getContext());
  rules.add<JoinTransposes>(rules.getContext());
  rules.add<BroadcastPastReshape>(rules.getContext());
  rules.add<BroadcastToReshape>(rules.getContext());
}

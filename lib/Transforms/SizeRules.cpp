// Rules for sizes.

#include "Families.h"
#include "Rewriting.h"

#include "gk/Dialect/ConvolutionOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace gk;

namespace {

/// dim(convolve(x)) = ceil(max(dim(x) - (window - 1) * dilation, 0) / stride), and the same for
/// gk.windows. What a gk.dim reads must be in memory, as neither sums nor windows otherwise are.
struct CountPositions : OpRewritePattern<DimOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(DimOp op, PatternRewriter &rewriter) const override {
    int64_t axis = op.getAxis();
    if (auto windows = findProducer<WindowsOp>(op.getInput()); windows && windows.getAxis() == axis)
      return count(op, windows.getInput(), windows.getSize(), windows.getStride(),
                   windows.getDilation(), rewriter);
    auto convolution = findProducer<ConvolveOp>(op.getInput());
    if (!convolution || axis < 2)
      return failure();
    return count(op, convolution.getInput(), convolution.getFilter().getType().getDimSize(axis),
                 convolution.getStrides()[axis - 2], convolution.getDilations()[axis - 2],
                 rewriter);
  }

  static LogicalResult count(DimOp op, Value input, int64_t window, int64_t stride,
                             int64_t dilation, PatternRewriter &rewriter) {
    int64_t reach = 0;
    if (llvm::MulOverflow(window - 1, dilation, reach))
      return failure();
    Location loc = op.getLoc();
    auto index = [&](int64_t number) {
      return arith::ConstantIndexOp::create(rewriter, loc, number);
    };
    Value size = DimOp::create(rewriter, loc, op.getType(), input, op.getAxis());
    size = arith::SubIOp::create(rewriter, loc, size, index(reach));
    size = arith::MaxSIOp::create(rewriter, loc, size, index(0));
    rewriter.replaceOpWithNewOp<arith::CeilDivSIOp>(op, size, index(stride));
    return success();
  }
};

} // namespace

void gk::addSizeRules(RewritePatternSet &rules) { rules.add<CountPositions>(rules.getContext()); }

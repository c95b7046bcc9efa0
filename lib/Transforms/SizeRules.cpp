// Rules for sizes.

#include "Families.h"
#include "Rewriting.h"

#include "gk/Dialect/ConvolutionOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace gk;

namespace {

/// dim(convolve(x)) = ceil(max(dim(x) - (window - 1) * dilation, 0) / stride). What a gk.dim reads
/// must be in memory, so one of the sums would keep their epilogue out of their kernel.
struct CountPositions : OpRewritePattern<DimOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(DimOp op, PatternRewriter &rewriter) const override {
    auto convolution = findProducer<ConvolveOp>(op.getInput());
    int64_t axis = op.getAxis(), reach = 0;
    if (!convolution || axis < 2 ||
        llvm::MulOverflow(convolution.getFilter().getType().getDimSize(axis) - 1,
                          convolution.getDilations()[axis - 2], reach))
      return failure();
    Location loc = op.getLoc();
    auto index = [&](int64_t number) {
      return arith::ConstantIndexOp::create(rewriter, loc, number);
    };
    Value size = DimOp::create(rewriter, loc, op.getType(), convolution.getInput(), axis);
    size = arith::SubIOp::create(rewriter, loc, size, index(reach));
    size = arith::MaxSIOp::create(rewriter, loc, size, index(0));
    rewriter.replaceOpWithNewOp<arith::CeilDivSIOp>(op, size,
                                                    index(convolution.getStrides()[axis - 2]));
    return success();
  }
};

} // namespace

void gk::addSizeRules(RewritePatternSet &rules) { rules.add<CountPositions>(rules.getContext()); }

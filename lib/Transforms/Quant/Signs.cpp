// For a target whose bytes all have a sign. Moving a byte and its zero by 128 changes no
// difference.

#include "Operands.h"
#include "Rules.h"

using namespace mlir;
using namespace gk;

static Tensor quantizeToSigned(QuantizeOp op, gk::Builder &build) {
  Tensor zero = changeSignOfZero(getZeroPoint(op, build));
  return createComposite<QuantizeOp>(build, zero.getElementType(), op.getInput(), op.getScale(),
                                     zero.getValue(), op.getAxis(), op.getBlock())
      .front();
}

static bool givesUnsignedBytes(QuantizeOp op) {
  return op && op.getType().getElementType().isUnsignedInteger(8) && op.getBits() == 0;
}

static LogicalResult dequantizeSigned(DequantizeOp op, PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op.getInput()).isUnsignedInteger(8))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    auto source = findProducer<QuantizeOp>(op.getInput());
    Tensor x = givesUnsignedBytes(source) ? quantizeToSigned(source, build)
                                          : changeSign(build.tensor(op.getInput()));
    Tensor zero = changeSignOfZero(getZeroPoint(op, build));
    return createComposite<DequantizeOp>(build, op.getType().getElementType(), x.getValue(),
                                         op.getScale(), zero.getValue(), op.getAxis(),
                                         op.getBlock())
        .front();
  });
}

static LogicalResult quantizeSigned(QuantizeOp op, PatternRewriter &rewriter) {
  if (!givesUnsignedBytes(op) || llvm::any_of(op->getUsers(), llvm::IsaPred<DequantizeOp>))
    return failure();
  return replaceLoosely(
      rewriter, op, [&](gk::Builder &build) { return changeSign(quantizeToSigned(op, build)); });
}

void gk::addSignedBytes(RewritePatternSet &rules) {
  rules.add(dequantizeSigned).add(quantizeSigned);
}

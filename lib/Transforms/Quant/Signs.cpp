// For a target whose bytes all have a sign. Moving a byte and its zero by 128 changes no
// difference.

#include "Operands.h"
#include "Rules.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

static bool holdsUnsignedBytes(Value x) { return getElementTypeOrSelf(x).isUnsignedInteger(8); }

/// It undoes an earlier `changeSign`, if there is one.
static Value toSigned(Value x, gk::Builder &build) {
  auto cast = findProducer<CastOp>(x);
  auto flip = cast ? findProducer<XorOp>(cast.getInput()) : nullptr;
  if (APInt mask; flip && getElementTypeOrSelf(flip.getLhs()).isSignlessInteger(8) &&
                  matchPattern(flip.getRhs(), m_ConstantInt(&mask)) && mask.isSignMask())
    return flip.getLhs();
  return changeSign(build.tensor(x)).getValue();
}

static LogicalResult quantizeSigned(QuantizeOp op, PatternRewriter &rewriter) {
  if (!holdsUnsignedBytes(op) || op.getBits() != 0)
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Tensor zero = changeSignOfZero(getZeroPoint(op, build));
    return changeSign(createComposite<QuantizeOp>(build, zero.getElementType(), op.getInput(),
                                                  op.getScale(), zero.getValue(), op.getAxis(),
                                                  op.getBlock())
                          .front());
  });
}

static LogicalResult dequantizeSigned(DequantizeOp op, PatternRewriter &rewriter) {
  if (!holdsUnsignedBytes(op.getInput()))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Value x = toSigned(op.getInput(), build);
    Tensor zero = changeSignOfZero(getZeroPoint(op, build));
    return createComposite<DequantizeOp>(build, op.getType().getElementType(), x, op.getScale(),
                                         zero.getValue(), op.getAxis(), op.getBlock())
        .front();
  });
}

template <typename Op>
static LogicalResult multiplySigned(Op op, PatternRewriter &rewriter) {
  unsigned side = holdsUnsignedBytes(op->getOperand(0)) ? 0 : 1;
  if (!holdsUnsignedBytes(op->getOperand(side)))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    return replaceFactor(op, side, toSigned(op->getOperand(side), build), build);
  });
}

void gk::addSignedBytes(RewritePatternSet &rules) {
  rules.add(quantizeSigned).add(dequantizeSigned);
  rules.add(multiplySigned<IntegerMatMulOp>).add(multiplySigned<IntegerConvOp>);
}

// Rules that give up precision, and so apply only on request.

#include "Operands.h"
#include "Rules.h"

#include "Expand/Expanders/Formulas.h"
#include "gk/Dialect/LayerOps.h"

using namespace mlir;
using namespace gk;

/// The sums, the bias and the result stay in f32.
template <typename Op>
static LogicalResult roundFactors(Op op, PatternRewriter &rewriter) {
  // A quantised weight is smaller as it is.
  if (!getElementTypeOrSelf(op->getOperand(0)).isF32() || findDequantizedBytes(op->getOperand(1)))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    auto round = [&](Value x) { return cast(build.tensor(x), rewriter.getBF16Type()).getValue(); };
    std::array factors{round(op->getOperand(0)), round(op->getOperand(1))};
    Operation *copy = build.getOpBuilder().clone(*op);
    copy->setOperands(0, 2, factors);
    return build.tensor(copy->getResult(0));
  });
}

/// The other rules know only the composite, whose weight has no batch.
static LogicalResult raiseProduct(MatMulOp op, PatternRewriter &rewriter) {
  Type element = op.getType().getElementType();
  if (!element.isFloat() || getElementTypeOrSelf(op.getLhs()) != element)
    return failure();
  Value rhs = op.getRhs();
  ShapeRef matrix = shapeOf(rhs).take_back(2);
  if (auto repeated = findProducer<BroadcastToOp>(rhs);
      repeated && shapeOf(repeated.getInput()) == matrix && ShapedType::isStaticShape(matrix))
    rhs = repeated.getInput();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    return createComposite<DenseOp>(build, element, op.getLhs(), rhs, Value(), false, false)
        .front();
  });
}

void gk::addRoundableProducts(RewritePatternSet &rules) { rules.add(raiseProduct); }

void gk::addBf16Layers(RewritePatternSet &rules) {
  rules.add(roundFactors<DenseOp>).add(roundFactors<ConvOp>);
}

namespace {

/// Each block of 32 terms gets the scale that maps its largest magnitude to the lowest integer.
struct RoundWeight : OpRewritePattern<DenseOp> {
  // Before the factors become bf16.
  RoundWeight(MLIRContext *context, int64_t bits)
      : OpRewritePattern(context, /*benefit=*/2), lowest(-(1 << (bits - 1))) {}

  LogicalResult matchAndRewrite(DenseOp op, PatternRewriter &rewriter) const override {
    RankedTensorType type = op.getRhs().getType();
    int64_t axis = op.getTransposeRhs() ? 1 : 0;
    if (type.getRank() != 2 || !type.getElementType().isFloat() || !isConstantData(op.getRhs()) ||
        type.getDimSize(axis) < block || findProducer<DequantizeOp>(op.getRhs()))
      return failure();
    return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
      Tensor weight = quantize(build.tensor(op.getRhs()), axis);
      Operation *copy = build.getOpBuilder().clone(*op);
      copy->setOperand(1, weight.getValue());
      return build.tensor(copy->getResult(0));
    });
  }

  Tensor quantize(Tensor weight, int64_t axis) const {
    gk::Builder &build = weight.getBuilder();
    Tensor blocks = splitIntoBlocks(build.widen(weight.getValue()), axis, block);
    Axes within = Axes::only(axis + 1);
    Tensor high = reduceMax(blocks, within), low = reduceMin(blocks, within);
    Tensor scale = select(high > -low, high, low) / lowest;
    Tensor integers = cast(round(blocks / scale), build.getOpBuilder().getI8Type());
    integers = joinAxes(clamp(integers, lowest, -lowest - 1), axis, axis + 2);
    integers = sliceAxis(integers, axis, 0, weight.getSize(axis));
    return createComposite<DequantizeOp>(build, weight.getElementType(), integers.getValue(),
                                         dropAxes(scale, within).getValue(), Value(), axis, block)
        .front();
  }

  static constexpr int64_t block = 32;
  int64_t lowest;
};

} // namespace

void gk::addWeightRounding(RewritePatternSet &rules, int64_t bits) {
  rules.add<RoundWeight>(rules.getContext(), bits);
}

// Tensors between layers stay integers. None of these rules changes a bit of any result.

#include "Operands.h"
#include "Rules.h"

#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/ShapeOps.h"

using namespace mlir;
using namespace gk;

/// The op again, on the integers that `source` reads.
static Tensor applyToIntegers(Operation *op, DequantizeOp source, gk::Builder &build) {
  Operation *copy = build.getOpBuilder().clone(*op);
  copy->setOperand(0, source.getInput());
  Value result = copy->getResult(0);
  result.setType(tensorType(result).clone(getElementTypeOrSelf(source.getInput())));
  return build.tensor(result);
}

/// Whether every window holds an element of the input, and no index is asked for.
static bool picksElements(MaxPoolOp op) {
  for (auto [window, dilation, low, high, size] :
       llvm::zip_equal(op.getWindow(), op.getDilations(), op.getLow(), op.getHigh(),
                       op.getInput().getType().getShape().drop_front(2)))
    if (dilation != 1 || std::max(low, high) >= window || (size == 0 && low > 0))
      return false;
  return !op.getIndices();
}

/// f(dequantize(x)) = dequantize(f(x)), if f only picks elements and all have one scale.
static LogicalResult pickFirst(Operation *op, PatternRewriter &rewriter) {
  DequantizeOp source = findDequantizedBytes(op->getOperand(0));
  auto pool = dyn_cast<MaxPoolOp>(op);
  if (!source || !hasOneScale(source) ||
      (pool && !(picksElements(pool) && findTameScale(source.getScale()))))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    return createComposite<DequantizeOp>(build, source.getType().getElementType(),
                                         applyToIntegers(op, source, build).getValue(),
                                         source.getScale(), source.getZero())
        .front();
  });
}

template <typename... Ops>
static void addPicks(RewritePatternSet &rules) {
  (rules.add(+[](Ops op, PatternRewriter &rewriter) { return pickFirst(op, rewriter); }), ...);
}

/// transpose(dequantize(x)) = dequantize(transpose(x)), with the scales along their new axis.
static LogicalResult transposeFirst(TransposeOp op, PatternRewriter &rewriter) {
  DequantizeOp source = findDequantizedBytes(op.getInput());
  if (!source || hasOneScale(source))
    return pickFirst(op, rewriter);
  ShapeRef order = op.getPermutation();
  int64_t axis = (source.getAxis() + std::ssize(order)) % std::ssize(order);
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    auto turn = [&](Value part) {
      return part && source.getBlock() > 0 ? transpose(build.tensor(part), order).getValue() : part;
    };
    Value input = transpose(build.tensor(source.getInput()), order).getValue();
    Value scale = turn(source.getScale()), zero = turn(source.getZero());
    return createComposite<DequantizeOp>(build, op.getType().getElementType(), input, scale, zero,
                                         llvm::find(order, axis) - order.begin(), source.getBlock())
        .front();
  });
}

/// quantize(dequantize(x)) = x, if both have the same scale and zero.
static LogicalResult cancel(QuantizeOp op, PatternRewriter &rewriter) {
  DequantizeOp source = findDequantizedBytes(op.getInput());
  // Equal constants have been merged.
  if (!source || source.getInput().getType() != op.getType() || op.getBits() != 0 ||
      source.getScale() != op.getScale() || source.getZero() != op.getZero() ||
      !findTameScale(op.getScale()))
    return failure();
  rewriter.replaceOp(op, source.getInput());
  return success();
}

/// quantize(concat(xs)) = concat(quantize(xs)).
static LogicalResult quantizeParts(QuantizeOp op, PatternRewriter &rewriter) {
  auto whole = findProducer<ConcatOp>(op.getInput());
  if (!whole || !whole->hasOneUse() || !hasOneScale(op))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    auto quantize = [&](Value part) {
      return createComposite<QuantizeOp>(build, op.getType().getElementType(), part, op.getScale(),
                                         op.getZero(), 0, 0, op.getBits())
          .front();
    };
    return concat(llvm::map_to_vector(whole.getInputs(), quantize), whole.getAxis());
  });
}

void gk::addQuantMoves(RewritePatternSet &rules) {
  addPicks<ReshapeOp, FlattenOp, ExpandDimsOp, SqueezeOp, SliceOp, StridedSliceOp, MaxPoolOp>(
      rules);
  rules.add(transposeFirst).add(cancel).add(quantizeParts);
}

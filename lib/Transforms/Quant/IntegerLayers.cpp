// A layer of dequantised bytes is the exact sum of their products, times the product of the scales.

#include "Operands.h"
#include "Rules.h"

#include "Expand/Expanders/Formulas.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/LayerOps.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

namespace {
struct Factors {
  DequantizeOp lhs, rhs;
};
} // namespace

/// Only the scales of the right factor's result axis can leave the sum.
static std::optional<Factors> findFactors(auto layer) {
  auto [resultAxis, terms] = findWeightShape(layer);
  // So many products of 255 by 255 fit in an i32.
  constexpr int64_t maxTerms = 1 << 15;
  DequantizeOp lhs = findDequantizedBytes(layer->getOperand(0));
  DequantizeOp rhs = findDequantizedBytes(layer->getOperand(1));
  if (!lhs || !rhs || !hasOneScale(lhs) || !scalesOnlyAlong(rhs, resultAxis) || terms < 1 ||
      terms > maxTerms)
    return std::nullopt;
  SmallVector<Value> reals{lhs.getScale(), rhs.getScale(), layer->getResult(0)};
  llvm::append_range(reals, layer->getOperands());
  if (!llvm::all_of(reals, [](Value real) { return getElementTypeOrSelf(real).isF32(); }))
    return std::nullopt;
  return Factors{lhs, rhs};
}

static Bytes getBytes(DequantizeOp factor, gk::Builder &build) {
  return {factor.getInput(), getZeroPoint(factor, build).getValue()};
}

static Tensor scaleSums(Tensor sums, Factors factors, int64_t axis) {
  gk::Builder &build = sums.getBuilder();
  Tensor unit = build.tensor(factors.lhs.getScale()) * build.tensor(factors.rhs.getScale());
  return createComposite<DequantizeOp>(build, unit.getElementType(), sums.getValue(),
                                       unit.getValue(), Value(), unit.getRank() == 0 ? 0 : axis)
      .front();
}

static LogicalResult multiplyIntegers(DenseOp op, PatternRewriter &rewriter) {
  std::optional<Factors> factors = findFactors(op);
  if (!factors)
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Bytes lhs = getBytes(factors->lhs, build), rhs = getBytes(factors->rhs, build);
    Tensor sums = sumIntegers(op, lhs, rhs, build);
    Tensor y = scaleSums(sums, *factors, sums.getRank() - 1);
    return op.getBias() ? y + like(y, build.tensor(op.getBias())) : y;
  });
}

static LogicalResult convolveIntegers(ConvOp op, PatternRewriter &rewriter) {
  std::optional<Factors> factors = findFactors(op);
  if (!factors)
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Bytes lhs = getBytes(factors->lhs, build), rhs = getBytes(factors->rhs, build);
    Tensor sums = sumIntegers(op, lhs, rhs, /*bias=*/Value(), build);
    Tensor y = scaleSums(sums, *factors, 1);
    return op.getBias() ? y + along(y, 1, build.tensor(op.getBias())) : y;
  });
}

/// The op's result over `divisor`.
static Tensor divideScale(DequantizeOp op, double divisor, gk::Builder &build) {
  Tensor scale = build.tensor(op.getScale()) / divisor;
  return createComposite<DequantizeOp>(build, scale.getElementType(), op.getInput(),
                                       scale.getValue(), op.getZero(), op.getAxis(), op.getBlock())
      .front();
}

/// The op on numbers that are already in units of its scale.
static Tensor quantizeSteps(QuantizeOp op, Tensor steps) {
  gk::Builder &build = steps.getBuilder();
  return createComposite<QuantizeOp>(build, op.getType().getElementType(), steps.getValue(),
                                     build.scalar(1, steps.getElementType()).getValue(),
                                     op.getZero(), 0, 0, op.getBits())
      .front();
}

/// quantize(relu(sums * unit + bias), s) = quantize(relu(sums * (unit / s) + bias / s), 1), with
/// or without the relu and the bias. That saves a division for each element.
static LogicalResult requantize(QuantizeOp op, PatternRewriter &rewriter) {
  auto findSole = [](Value value) { return value.hasOneUse() ? value : nullptr; };
  std::optional<double> scale = findTameScale(op.getScale());
  Value last = findSole(op.getInput());
  auto relu = last ? findProducer<ReluOp>(last) : nullptr;
  last = relu ? findSole(relu->getOperand(0)) : last;
  auto biased = last ? findProducer<AddOp>(last) : nullptr;
  last = biased ? findSole(biased.getLhs()) : last;
  auto scaled = last ? findProducer<DequantizeOp>(last) : nullptr;
  if (!scale || *scale == 1 || !scaled || !getElementTypeOrSelf(scaled.getScale()).isF32() ||
      !isa_and_present<IntegerMatMulOp, IntegerConvOp>(scaled.getInput().getDefiningOp()))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Tensor y = divideScale(scaled, *scale, build);
    y = biased ? y + build.tensor(biased.getRhs()) / *scale : y;
    return quantizeSteps(op, relu ? max(y, 0) : y);
  });
}

/// The same for the sum of two tensors, of which one comes from such a layer.
static LogicalResult requantizeSum(QuantizeOp op, PatternRewriter &rewriter) {
  std::optional<double> scale = findTameScale(op.getScale());
  auto relu = findProducer<ReluOp>(op.getInput());
  auto sum = findProducer<AddOp>(relu ? relu->getOperand(0) : op.getInput());
  if (!scale || *scale == 1 || !sum || !sum->hasOneUse() || !op.getInput().hasOneUse())
    return failure();
  std::array terms{findDequantizedBytes(sum.getLhs()), findDequantizedBytes(sum.getRhs())};
  auto isTame = [](DequantizeOp term) { return term && findTameScale(term.getScale()); };
  auto isRequantized = [](DequantizeOp term) {
    auto source = findProducer<QuantizeOp>(term.getInput());
    return source && findTameScale(source.getScale()) == 1;
  };
  if (!llvm::all_of(terms, isTame) || llvm::none_of(terms, isRequantized))
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Tensor lhs = divideScale(terms[0], *scale, build),
           y = lhs + divideScale(terms[1], *scale, build);
    return quantizeSteps(op, relu ? max(y, 0) : y);
  });
}

/// Dot products take unsigned bytes on the left, and signed ones on the right. Moving a factor and
/// its zero point by 128 changes no difference.
template <typename Op>
static LogicalResult chooseSigns(Op op, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    if (isUnsigned(getElementTypeOrSelf(op->getOperand(side))) == (side == 0))
      continue;
    return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
      return replaceFactor(op, side, changeSign(build.tensor(op->getOperand(side))).getValue(),
                           build);
    });
  }
  return failure();
}

/// An image of a few channels keeps them first, so its dot products run along a line of the window.
/// Zeros make that line whole dot products.
static LogicalResult widenWindow(IntegerConvOp op, PatternRewriter &rewriter) {
  constexpr int64_t mostChannels = 7;
  ShapeRef filter = op.getFilter().getType().getShape();
  if (filter.size() < 3 || filter[1] > mostChannels || op.getGroups() != 1 ||
      op.getDilations().back() != 1 || !matchPattern(op.getFilterZero(), m_Zero()))
    return failure();
  int64_t length = filter.back();
  if (length % 4 != 3)
    return failure();
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    Tensor wider = padAxis(build.tensor(op.getFilter()), std::ssize(filter) - 1, 0, 1);
    Shape high(op.getHigh());
    ++high.back();
    return createComposite<IntegerConvOp>(build, rewriter.getI32Type(), op.getInput(),
                                          wider.getValue(), op.getInputZero(), op.getFilterZero(),
                                          op.getBias(), op.getStrides(), op.getDilations(),
                                          op.getLow(), high, 1)
        .front();
  });
}

void gk::addIntegerLayers(RewritePatternSet &rules) {
  // Before a product counts as one of weights alone.
  rules.add(multiplyIntegers, /*benefit=*/2)
      .add(convolveIntegers)
      .add(requantize)
      .add(requantizeSum);
  rules.add(chooseSigns<IntegerMatMulOp>).add(chooseSigns<IntegerConvOp>).add(widenWindow);
}

// Rules for elementwise ops. None changes a bit of any result.

#include "Families.h"
#include "Rewriting.h"

#include "Expand/Views.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

/// Whether `to` holds every value of `from`.
static bool isExactCast(Type from, Type to) {
  if (isa<ComplexType>(from) || isa<ComplexType>(to))
    return false;
  auto toFloat = dyn_cast<FloatType>(to);
  if (auto fromFloat = dyn_cast<FloatType>(from))
    return toFloat && toFloat.getWidth() > fromFloat.getWidth();
  auto magnitudeBits = [](Type type) { return type.getIntOrFloatBitWidth() - !isUnsigned(type); };
  if (toFloat)
    return magnitudeBits(from) <= toFloat.getFPMantissaWidth();
  return magnitudeBits(from) <= magnitudeBits(to) && (isUnsigned(from) || !isUnsigned(to));
}

namespace {

/// cast(cast(x)) = cast(x), if the first cast loses nothing.
struct MergeCasts : OpRewritePattern<CastOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(CastOp op, PatternRewriter &rewriter) const override {
    auto inner = findProducer<CastOp>(op.getInput());
    if (!inner)
      return failure();
    Type first = getElementTypeOrSelf(inner.getInput()), middle = getElementTypeOrSelf(inner),
         last = op.getType().getElementType();
    // An integer that has passed through a float saturates, where a direct cast would wrap.
    bool saturates = isa<IntegerType>(first) && isa<FloatType>(middle) && isa<IntegerType>(last) &&
                     !isExactCast(first, last);
    if (!isExactCast(first, middle) || saturates)
      return failure();
    return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
      return gk::cast(build.tensor(inner.getInput()), last);
    });
  }
};

/// f(broadcast(x), broadcast(y)) = broadcast(f(x, y)), along the axes that every operand repeats.
struct SinkBroadcasts : OpTraitRewritePattern<Elementwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    BroadcastToOp broadcast;
    SmallVector<ShapeRef, 3> sourceShapes;
    for (Value operand : op->getOperands()) {
      if (auto producer = findProducer<BroadcastToOp>(operand))
        sourceShapes.push_back((broadcast = producer).getInput().getType().getShape());
      else if (!findSplat(operand))
        return failure();
    }
    if (!broadcast)
      return failure();
    return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
      Sizes sizes = getResultSizes(build, broadcast);
      std::optional<Sizes> small = shrink(sizes, sourceShapes);
      if (!small)
        return Tensor();
      auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        return broadcastTo(getSource(build, operand), *small).getValue();
      });
      return broadcastTo(cloneElementwise(build, op, operands), sizes);
    });
  }

  static SplatElementsAttr findSplat(Value value) {
    SplatElementsAttr splat;
    matchPattern(value, m_Constant(&splat));
    return splat;
  }

  /// What a broadcast or a splat repeats.
  static Tensor getSource(gk::Builder &build, Value operand) {
    if (SplatElementsAttr splat = findSplat(operand))
      return build.constant(splat.resizeSplat(splat.getType().clone(ShapeRef())));
    return build.tensor(operand.getDefiningOp<BroadcastToOp>().getInput());
  }

  /// `sizes` without the repeats that all sources share. Nothing, if they share none.
  static std::optional<Sizes> shrink(Sizes sizes, ArrayRef<ShapeRef> sourceShapes) {
    size_t rank = 0;
    for (ShapeRef shape : sourceShapes)
      rank = std::max(rank, shape.size());
    bool shrinks = false;
    for (size_t fromEnd = 0; fromEnd < sizes.size(); ++fromEnd) {
      auto repeats = [&](ShapeRef shape) {
        return fromEnd >= shape.size() || shape.rbegin()[fromEnd] == 1;
      };
      if (llvm::all_of(sourceShapes, repeats))
        shrinks |= std::exchange(sizes.rbegin()[fromEnd], 1).getStatic() != 1;
    }
    return shrinks ? std::optional(Sizes(ArrayRef(sizes).take_back(rank))) : std::nullopt;
  }
};

} // namespace

void gk::addElementwiseRules(RewritePatternSet &rules) {
  rules.add<MergeCasts>(rules.getContext());
  rules.add<SinkBroadcasts>(rules.getContext());
}

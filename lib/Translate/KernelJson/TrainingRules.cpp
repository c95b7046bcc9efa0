// f16 and bf16 are widened first, so that each result rounds once.

#include "TrainingRules.h"

#include "Attributes.h"
#include "gk/Dialect/LossOps.h"
#include "gk/Dialect/OptimizerOps.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/StatisticsOps.h"
#include "gk/Dialect/TrainingOps.h"

using mlir::Type;

namespace gk::kernel_json {

static Type getWideElement(JsonOp &op) { return widen(op[0]).getElementType(); }

/// Weighs the losses, and reduces them all as the op asks.
static Results finishLoss(JsonOp &op, Tensor loss) {
  enum : uint8_t { Total, Average, Each };
  if (Tensor weight = op.getOperand("weight")) {
    if (!weight.getElementType().isFloat())
      return op.refuse("'weight' must hold floats, but is {0}", weight.getType());
    loss = loss * broadcastTo(cast(weight, loss.getElementType()), loss.getSizes());
  }
  int64_t reduction = getCode(op, "reduction", {"sum", "mean", "none"}, Average);
  if (reduction != Each)
    loss = (reduction == Total ? reduceSum : reduceMean)(loss, Axes::all());
  return cast(loss, op.getElements().front());
}

Results importBinaryCrossEntropy(JsonOp &op) {
  return finishLoss(op, op.create<BinaryCrossEntropyOp>(getWideElement(op), op[0], op[1]).front());
}

Results importLossWithLogits(JsonOp &op) {
  Type wide = getWideElement(op);
  Results loss = op[3] ? op.create<WeightedCrossEntropyOp>(wide, op[0], op[1], op[3])
                       : op.create<SigmoidCrossEntropyOp>(wide, op[0], op[1]);
  return finishLoss(op, loss.front());
}

Results importRmsNormGrad(JsonOp &op) {
  int64_t axis = std::max<int64_t>(op[1].getRank() - op[3].getRank(), 0);
  Sizes statistics = op[1].getSizes();
  std::fill(statistics.begin() + axis, statistics.end(), 1);
  return op.create<RmsNormGradOp>(op.getElements(2), op[0], op[1], op[3],
                                  reshape(op[2], statistics), axis);
}

static Tensor getEpsilon(JsonOp &op, Type element) {
  return cast(op.getCoefficient(findSpelling(op, {"eps", "epsilon"}), 1e-5), element);
}

/// The mean and 1 / sqrt(spread), in the declared types.
static Results giveStatistics(JsonOp &op, Tensor mean, Tensor spread) {
  llvm::SmallVector<Type> elements = op.getElements(2);
  return {cast(mean, elements[0]), cast(rsqrt(spread), elements[1])};
}

Results importBatchNormStats(JsonOp &op) {
  Type wide = getWideElement(op);
  Shape axes = Axes::allBut(getChannelAxis(op)).resolve(op[0]);
  Results moments = op.create<MomentsOp>({wide, wide}, op[0], axes);
  return giveStatistics(op, moments[0], moments[1] + getEpsilon(op, wide));
}

Results importGatherStats(JsonOp &op) {
  Type wide = widen(op[1]).getElementType();
  Tensor counts = op.getOperand("counts");
  if (!counts) {
    Size each = countAlong(op[0], Axes::allBut(getChannelAxis(op)));
    counts = broadcastTo(op.emit.fromSize(each, wide), op[1].getSize(0));
  }
  op.ignore({"x"});
  counts = reshapeInferring(cast(counts, wide), {-1});
  // Each part's 1 / invstd^2 is its variance plus epsilon, and so the whole's is too.
  Tensor deviations = 1 / widen(op[2]);
  Results whole = op.create<MergeMomentsOp>({wide, wide}, op[1], deviations * deviations, counts);
  Tensor n = reduceSum(counts, Axes::all()), variance = max(whole[1] - getEpsilon(op, wide), 0);
  Tensor momentum = cast(op.getCoefficient("momentum", 0.1), wide);
  auto update = [&](size_t position, Tensor sample) {
    if (!op[position])
      return;
    Tensor old = cast(op[position], wide), kept = (1 - momentum) * old;
    op.writes.emplace_back(position, kept + momentum * sample);
  };
  update(3, whole[0]);
  update(4, variance * (n / (n - 1)));
  return giveStatistics(op, whole[0], whole[1]);
}

Results importBatchNormElemt(JsonOp &op) {
  op.ignore({"eps", "epsilon"});
  int64_t axis = getChannelAxis(op);
  Tensor y = widen(op[0]);
  Sizes sizes(axis < 0 ? 1 : std::max<int64_t>(y.getRank() - axis, 1), 1);
  sizes.front() = y.getSize(axis);
  auto perChannel = [&](Tensor x) { return reshape(cast(x, y.getElementType()), sizes); };
  Tensor gamma = op[1], beta = op[2], mean = op[3], invstd = op[4];
  y = mean ? y - perChannel(mean) : y;
  y = invstd ? y * perChannel(invstd) : y;
  y = gamma ? y * perChannel(gamma) : y;
  return cast(beta ? y + perChannel(beta) : y, op[0].getElementType());
}

Results importBatchNormElemtGrad(JsonOp &op) {
  Type wide = getWideElement(op);
  Tensor n = reshape(reduceSum(cast(op[7], wide), Axes::all()), {});
  Tensor drift = cast(op[5], wide) / n, covariance = cast(op[6], wide) / n;
  return op.create<BatchNormInputGradOp>(op.getElements(), op[0], op[1], op[4], op[2], op[3], drift,
                                         covariance, getChannelAxis(op));
}

Results importMomentum(JsonOp &op) {
  if (op.getReal("gradient_scale", 1) != 1)
    return op.refuse("'gradient_scale' other than 1 is not supported");
  Results y = op.create<MomentumOp>({op[0].getElementType(), op[1].getElementType()}, op[0], op[1],
                                    op[2], op[3], op[4], op.getFlag("use_nesterov"));
  op.writes = {{0, y[0]}, {1, y[1]}};
  return y.front();
}

} // namespace gk::kernel_json

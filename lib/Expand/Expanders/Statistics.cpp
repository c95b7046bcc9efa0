// Expanders for means and variances, and the gradients that are given them.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/StatisticsOps.h"

using namespace gk;

static Expansion expandMoments(MomentsOp op, Emitter &emit) {
  Axes axes = Axes::of(op.getAxes());
  Moments moments = getMoments(emit.widen(op.getInput()), axes);
  return emit.narrow({dropAxes(moments.mean, axes), dropAxes(moments.variance, axes)});
}

static Expansion expandMergeMoments(MergeMomentsOp op, Emitter &emit) {
  Axes parts = Axes::only(0);
  auto operands = promoteOperands<3>(op, emit);
  Tensor means = operands[0], variances = exactly(means.getSizes(), operands[1]);
  Tensor counts = along(means, 0, operands[2]);
  Tensor total = reduceSum(counts, parts), isEmpty = equal(counts, 0);
  auto average = [&](Tensor x) { return reduceSum(select(isEmpty, 0, counts * x), parts) / total; };
  Tensor mean = average(means), offset = means - mean;
  Tensor variance = average(variances + offset * offset);
  return emit.narrow({dropAxes(mean, parts), dropAxes(variance, parts)});
}

// Normalising x first avoids rstd^3, which overflows or vanishes long before the result does.
static Expansion expandRmsNormGrad(RmsNormGradOp op, Emitter &emit) {
  Axes row = Axes::startingAt(op.getAxis()), batch = Axes::before(op.getAxis());
  auto [gradient, x, gamma, rstd] = promoteOperands<4>(op, emit);
  Tensor dy = like(x, gradient), r = like(x, rstd);
  Tensor u = x * r, h = dy * like(x, gamma);
  Tensor dx = r * (h - u * average(h * u, row));
  return emit.narrow({dx, dropAxes(reduceSum(dy * u, batch), batch)});
}

static Expansion expandBatchNormInputGrad(BatchNormInputGradOp op, Emitter &emit) {
  auto operands = promoteOperands<7>(op, emit);
  for (Tensor &vector : llvm::drop_begin(operands, 2))
    vector = along(operands[1], op.getAxis(), vector);
  auto [dy, x, gamma, mean, rstd, drift, covariance] = operands;
  Tensor slope = covariance * rstd * rstd, scale = gamma * rstd;
  Tensor centred = like(x, dy) - drift;
  return emit.narrow((centred - (x - mean) * slope) * scale);
}

void gk::addStatisticsExpanders(ExpanderRegistry &registry) {
  registry.add("centred", unlessHalf(expandMoments));
  registry.add("formula", unlessHalf(expandMergeMoments));
  registry.add("formula", expandRmsNormGrad);
  registry.add("formula", expandBatchNormInputGrad);
}

// Means and variances, and the gradients that are given them.

#include "Formulas.h"
#include "gk/Dialect/StatisticsOps.h"

namespace gk::interpreter {

static Results evaluateMoments(MomentsOp op, const Frame &in) {
  Statistics of(in[op.getInput()], op.getAxes(), /*epsilon=*/0);
  return {dropAxes(of.average, op.getAxes()), dropAxes(of.variance, op.getAxes())};
}

static Results evaluateMergeMoments(MergeMomentsOp op, const Frame &in) {
  auto parts = in.sameShaped(op.getOperands().take_front(2));
  const Dense &means = parts[0];
  Dense counts = alongAxis(in[op.getCounts()], means, 0);
  auto average = [&](const Dense &x) {
    Dense terms = select(compare(Comparison::Eq, counts, 0), 0.0, counts * x);
    return flatten(sum(terms, 0) / sum(counts, 0));
  };
  Dense offset = means - average(means);
  return {average(means), average(parts[1] + offset * offset)};
}

static Results evaluateRmsNormGrad(RmsNormGradOp op, const Frame &in) {
  Dense x = in[op.getX()];
  auto like = [&](mlir::Value operand) { return broadcastTo(in[operand], x.shape()); };
  Ints batch = axesBetween(0, x.axis(op.getAxis()));
  Dense dy = like(op.getDy()), r = like(op.getRstd()), u = x * r, h = dy * like(op.getGamma());
  return {r * (h - u * mean(h * u, axesFrom(x, op.getAxis()))),
          dropAxes(sum(dy * u, batch), batch)};
}

static Dense evaluateBatchNormInputGrad(BatchNormInputGradOp op, const Frame &in) {
  Dense x = in[op.getX()], dy = broadcastTo(in[op.getDy()], x.shape());
  auto channels = [&](mlir::Value vector) { return alongAxis(in[vector], x, op.getAxis()); };
  Dense r = channels(op.getRstd());
  Dense trend = (x - channels(op.getMean())) * r * r * channels(op.getCovariance());
  return channels(op.getGamma()) * r * (dy - channels(op.getDrift()) - trend);
}

void defineStatistics(Definitions &ops) {
  ops.add(evaluateMoments);
  ops.add(evaluateMergeMoments);
  ops.add(evaluateRmsNormGrad);
  ops.add(evaluateBatchNormInputGrad);
}

} // namespace gk::interpreter

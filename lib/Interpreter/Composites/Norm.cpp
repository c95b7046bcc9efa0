// The normalisations.

#include "Formulas.h"
#include "gk/Dialect/NormOps.h"

namespace gk::interpreter {

static Results evaluateLayerNorm(LayerNormOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Statistics of(x, axesFrom(x, op.getAxis()), op.getEpsilon());
  Dense y = of.normalised * broadcastTo(in[op.getGamma()], x.shape());
  if (op.getBeta())
    y = y + broadcastTo(in[op.getBeta()], x.shape());
  return {y, of.average, of.variance};
}

static Results evaluateRmsNorm(RmsNormOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Dense rstd = 1 / sqrt(mean(x * x, axesFrom(x, op.getAxis())) + op.getEpsilon());
  return {x * rstd * broadcastTo(in[op.getGamma()], x.shape()), rstd};
}

static Results evaluateGroupNorm(GroupNormOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t groups = op.getGroups();
  if (x.size(1) % groups != 0)
    throw Refusal("the groups must divide the channels: {0} and {1}", groups, x.size(1));
  Statistics of(x.reshape({x.size(0), groups, countOf(x.shape().drop_front()) / groups}), 2,
                op.getEpsilon());
  Dense y = of.normalised.reshape(x.shape()) * alongAxis(in[op.getGamma()], x, 1) +
            alongAxis(in[op.getBeta()], x, 1);
  return {y, dropAxes(of.average, 2), dropAxes(of.rstd, 2)};
}

static Dense evaluateBatchNorm(BatchNormOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  auto channels = [&](mlir::Value vector) { return alongAxis(in[vector], x, op.getAxis()); };
  return (x - channels(op.getMean())) / sqrt(channels(op.getVariance()) + op.getEpsilon()) *
             channels(op.getGamma()) +
         channels(op.getBeta());
}

static Results evaluateBatchNormTraining(BatchNormTrainingOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  auto channels = [&](mlir::Value vector) { return alongAxis(in[vector], x, op.getAxis()); };
  auto blend = [&](mlir::Value running, const Dense &current) {
    return flatten((1 - op.getMomentum()) * channels(running) + op.getMomentum() * current);
  };
  Ints axes = allAxesBut(x, op.getAxis());
  Statistics of(x, axes, op.getEpsilon());
  int64_t n = countAlong(x, axes);
  return {of.normalised * channels(op.getGamma()) + channels(op.getBeta()),
          blend(op.getRunningMean(), of.average),
          blend(op.getRunningVariance(), op.getBiased() ? of.variance : of.variance * n / (n - 1)),
          flatten(of.average), flatten(of.rstd)};
}

static Dense evaluateStandardize(StandardizeOp op, const Frame &in) {
  Dense centred = in[op.getInput()] - mean(in[op.getInput()], op.getAxes());
  centred = centred - mean(centred, op.getAxes());
  return centred / (sqrt(mean(centred * centred, op.getAxes())) + op.getEpsilon());
}

static Dense evaluateLocalResponseNorm(LocalResponseNormOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  llvm::SmallVector<Dense> sums{slice(x, 1, 0, 0)};
  for (int64_t channel = 0; channel < x.size(1); ++channel) {
    int64_t first = std::max<int64_t>(channel - (op.getSize() - 1) / 2, 0);
    int64_t last = std::min(channel + op.getSize() / 2, x.size(1) - 1);
    Dense neighbours = slice(x, 1, first, last - first + 1);
    sums.push_back(sum(neighbours * neighbours, 1));
  }
  Dense base = op.getBias() + concat(sums, 1) * op.getAlpha() / op.getSize();
  return map([&](double a, double b) { return a / std::pow(b, op.getBeta()); }, x, base);
}

void defineNorms(Definitions &ops) {
  ops.add(evaluateLayerNorm);
  ops.add(evaluateRmsNorm);
  ops.add(evaluateGroupNorm);
  ops.add(evaluateBatchNorm);
  ops.add(evaluateBatchNormTraining);
  ops.add(evaluateStandardize);
  ops.add(evaluateLocalResponseNorm);
  ops.add([](LpNormalizeOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return map([](double a, double norm) { return norm == 0 ? 0 : a / norm; }, x,
               lpNorm(x, op.getAxes(), op.getP()));
  });
}

} // namespace gk::interpreter

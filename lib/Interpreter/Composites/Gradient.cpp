// The gradients of activations and normalisations.

#include "Formulas.h"
#include "gk/Dialect/GradientOps.h"

namespace gk::interpreter {

static double exactGeluSlope(double x) {
  double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return normalCdf(x) + (density == 0 ? 0 : x * density);
}

// With s = sigmoid(2 u), 1 + tanh u is 2 s, and 1 - tanh^2 u is 4 s (1 - s).
static double approximateGeluSlope(double x) {
  double s = sigmoid(geluExponent(x)), bump = s * sigmoid(-geluExponent(x));
  return s + (bump == 0 ? 0 : 2 * geluC * x * bump * (1 + 3 * geluK * x * x));
}

/// Undoes a broadcast from `shape`.
static Dense sumToShape(const Dense &x, IntsRef shape) {
  int64_t added = x.rank() - std::ssize(shape);
  Ints axes = axesBetween(0, x.rank());
  llvm::erase_if(axes, [&](int64_t axis) { return axis >= added && shape[axis - added] != 1; });
  return sum(x, axes).reshape(shape);
}

static Results evaluateExtremumGrad(ExtremumGradOp op, const Frame &in) {
  Dense dy = in[op.getDy()], lhs = in[op.getLhs()], rhs = in[op.getRhs()];
  Dense wins =
      compare(op.getCombiner() == Combiner::Max ? Comparison::Ge : Comparison::Le, lhs, rhs);
  return {sumToShape(select(wins, dy, 0), lhs.shape()),
          sumToShape(select(wins, 0, dy), rhs.shape())};
}

static Dense evaluateSoftmaxGrad(SoftmaxGradOp op, const Frame &in) {
  Dense dy = in[op.getDy()], y = broadcastTo(in[op.getY()], dy.shape());
  Dense scale = op.getScale() ? broadcastTo(in[op.getScale()], dy.shape()) : 1.0;
  return scale * y * (dy - sum(dy * y, op.getAxes()));
}

static Results evaluateLayerNormGrad(LayerNormGradOp op, const Frame &in) {
  Dense x = in[op.getX()];
  auto like = [&](mlir::Value operand) { return broadcastTo(in[operand], x.shape()); };
  Ints axes = axesFrom(x, op.getAxis()), batch = axesBetween(0, x.axis(op.getParamsAxis()));
  Dense dy = like(op.getDy()), r = 1 / sqrt(like(op.getVariance()) + op.getEpsilon());
  Dense u = (x - like(op.getMean())) * r, h = dy * like(op.getGamma());
  return {r * (h - mean(h, axes) - u * mean(h * u, axes)), dropAxes(sum(dy * u, batch), batch),
          dropAxes(sum(dy, batch), batch)};
}

static Results evaluateBatchNormGrad(BatchNormGradOp op, const Frame &in) {
  Dense x = in[op.getX()], dy = broadcastTo(in[op.getDy()], x.shape());
  auto channels = [&](mlir::Value vector) { return alongAxis(in[vector], x, op.getAxis()); };
  Ints axes = allAxesBut(x, op.getAxis());
  Dense spread = channels(op.getSpread());
  Dense r = op.getTraining() ? spread : 1 / sqrt(spread + op.getEpsilon());
  Dense u = (x - channels(op.getMean())) * r;
  Dense direction = op.getTraining() ? dy - mean(dy, axes) - u * mean(dy * u, axes) : dy;
  return {channels(op.getGamma()) * r * direction, flatten(sum(dy * u, axes)),
          flatten(sum(dy, axes))};
}

void defineGradients(Definitions &ops) {
  ops.addFormula<SigmoidGradOp>(+[](double dy, double y) { return dy * y * (1 - y); });
  ops.addFormula<TanhGradOp>(+[](double dy, double y) { return dy * (1 - y * y); });
  ops.addFormula<SqrtGradOp>(+[](double dy, double y) { return dy / (2 * y); });
  ops.addFormula<SoftplusGradOp>(+[](double dy, double x) { return dy * sigmoid(x); });
  ops.addFormula<SiluGradOp>(
      +[](double dy, double x) { return dy * (sigmoid(x) + gate(x, sigmoid(x) * sigmoid(-x))); });
  ops.add([](ReluGradOp op, const Frame &in) {
    return select(compare(Comparison::Gt, in[op.getY()], 0), in[op.getDy()], 0);
  });
  ops.add([](GeluGradOp op, const Frame &in) {
    return in[op.getDy()] *
           map(op.getApproximate() ? approximateGeluSlope : exactGeluSlope, in[op.getX()]);
  });
  ops.add([](DropoutGradOp op, const Frame &in) {
    return in[op.getDy()] * in[op.getMask()] / op.getKeep();
  });
  ops.add([](BiasAddGradOp op, const Frame &in) {
    Dense dy = in[op.getDy()];
    return flatten(sum(dy, allAxesBut(dy, op.getAxis())));
  });
  ops.add([](LogSoftmaxGradOp op, const Frame &in) {
    Dense dy = in[op.getDy()];
    return dy - exp(broadcastTo(in[op.getY()], dy.shape())) * sum(dy, op.getAxes());
  });
  ops.add(evaluateExtremumGrad);
  ops.add(evaluateSoftmaxGrad);
  ops.add(evaluateLayerNormGrad);
  ops.add(evaluateBatchNormGrad);
}

} // namespace gk::interpreter

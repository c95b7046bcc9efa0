// Activations, softmax and dropout.

#include "../Elements.h"
#include "Dialect/Plain.h"
#include "Formulas.h"
#include "gk/Dialect/ActivationOps.h"

namespace gk::interpreter {

static Results evaluateDropout(DropoutOp op, const Frame &in) {
  Dense threshold = convert(op.getKeep(), mlir::getElementTypeOrSelf(op.getRandom()));
  Dense mask = compare(Comparison::Le, in[op.getRandom()], threshold);
  Dense result = in[op.getInput()] * mask / op.getKeep();
  return {result, broadcastTo(mask, result.shape())};
}

/// A real attribute in the type that `op` computes in, which matters where it is compared.
static double toComputeType(mlir::Operation *op, double number) {
  return mlir::getElementTypeOrSelf(op->getOperand(0)).isF64() ? number
                                                               : static_cast<float>(number);
}

static Dense evaluateShrink(ShrinkOp op, const Frame &in) {
  double threshold = toComputeType(op, op.getThreshold()), bias = toComputeType(op, op.getBias());
  auto shrink = [&](double x) {
    if (x < -threshold)
      return x + bias;
    return x > threshold ? x - bias : 0;
  };
  return map(shrink, in[op.getInput()]);
}

static Dense evaluateHardmax(HardmaxOp op, const Frame &in) {
  Dense x = swapAxes(in[op.getInput()], op.getAxis(), -1), y(Kind::Real, x.shape());
  auto loses = [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
  const double *first = x.data<double>();
  for (const double *row = first; row < first + x.count(); row += x.size(-1))
    y.data<double>()[std::max_element(row, row + x.size(-1), loses) - first] = 1;
  return swapAxes(y, op.getAxis(), -1);
}

/// x factor(x).
static Dense applyGate(mlir::Operation *op, const Frame &in,
                       llvm::function_ref<double(double)> factor) {
  bool hasLimits = !isPlain(op);
  return map([&](double x) { return hasLimits ? gate(x, factor(x)) : x * factor(x); },
             in[op->getOperand(0)]);
}

void defineActivations(Definitions &ops) {
  ops.add([](ReluOp op, const Frame &in) { return max(in[op.getInput()], 0); });
  ops.addFormula<SigmoidOp>(sigmoid);
  ops.add([](SiluOp op, const Frame &in) {
    return applyGate(op, in, [](double x) { return sigmoid(x); });
  });
  ops.addFormula<SoftplusOp>(softplus);
  ops.addFormula<SoftsignOp>(
      +[](double x) { return std::isinf(x) ? std::copysign(1, x) : x / (1 + std::abs(x)); });
  ops.add([](MishOp op, const Frame &in) {
    return applyGate(op, in, [](double x) { return std::tanh(softplus(x)); });
  });
  ops.add([](HardSwishOp op, const Frame &in) {
    return applyGate(op, in, [](double x) { return std::clamp((x + 3) / 6, 0.0, 1.0); });
  });
  ops.addFormula<LeakyReluOp>(+[](double x, double alpha) { return x < 0 ? gate(x, alpha) : x; });
  ops.addFormula<EluOp>(+[](double x, double alpha) { return x > 0 ? x : alpha * std::expm1(x); });
  ops.add([](HardSigmoidOp op, const Frame &in) {
    return min(max(map(gate, in[op.getInput()], op.getSlope()) + op.getOffset(), 0), 1);
  });
  ops.add([](GeluOp op, const Frame &in) {
    bool approximate = op.getApproximate();
    return applyGate(
        op, in, [&](double x) { return approximate ? sigmoid(geluExponent(x)) : normalCdf(x); });
  });
  ops.add([](SoftmaxOp op, const Frame &in) { return softmax(in[op.getInput()], op.getAxes()); });
  ops.add(
      [](LogSoftmaxOp op, const Frame &in) { return logSoftmax(in[op.getInput()], op.getAxes()); });
  ops.add(evaluateDropout);
  ops.add([](CeluOp op, const Frame &in) {
    double alpha = op.getAlpha();
    return map([&](double x) { return x > 0 ? x : alpha * std::expm1(x / alpha); },
               in[op.getInput()]);
  });
  ops.add([](SeluOp op, const Frame &in) {
    return map(
        [&](double x) { return op.getGamma() * (x > 0 ? x : op.getAlpha() * std::expm1(x)); },
        in[op.getInput()]);
  });
  ops.add([](SwishOp op, const Frame &in) {
    return applyGate(op, in, [&](double x) { return sigmoid(gate(x, op.getAlpha())); });
  });
  ops.add([](ThresholdedReluOp op, const Frame &in) {
    double threshold = toComputeType(op, op.getThreshold());
    return map([&](double x) { return x > threshold ? x : 0; }, in[op.getInput()]);
  });
  ops.add(evaluateShrink);
  ops.add(evaluateHardmax);
}

} // namespace gk::interpreter

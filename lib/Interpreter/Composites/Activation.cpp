// Activations, softmax and dropout.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/ActivationOps.h"

namespace gk::interpreter {

static Results evaluateDropout(DropoutOp op, const Frame &in) {
  Dense threshold = convert(op.getKeep(), mlir::getElementTypeOrSelf(op.getRandom()));
  Dense mask = compare(Comparison::Le, in[op.getRandom()], threshold);
  Dense result = in[op.getInput()] * mask / op.getKeep();
  return {result, broadcastTo(mask, result.shape())};
}

void defineActivations(Definitions &ops) {
  ops.add([](ReluOp op, const Frame &in) { return max(in[op.getInput()], 0); });
  ops.addFormula<SigmoidOp>(sigmoid);
  ops.addFormula<SiluOp>(+[](double x) { return x * sigmoid(x); });
  ops.addFormula<SoftplusOp>(softplus);
  ops.addFormula<SoftsignOp>(+[](double x) { return x / (1 + std::abs(x)); });
  ops.addFormula<MishOp>(+[](double x) { return x * std::tanh(softplus(x)); });
  ops.addFormula<HardSwishOp>(+[](double x) { return x * std::clamp((x + 3) / 6, 0.0, 1.0); });
  ops.addFormula<LeakyReluOp>(+[](double x, double alpha) { return x < 0 ? alpha * x : x; });
  ops.addFormula<EluOp>(+[](double x, double alpha) { return x > 0 ? x : alpha * std::expm1(x); });
  ops.add([](HardSigmoidOp op, const Frame &in) {
    return min(max(in[op.getInput()] * op.getSlope() + op.getOffset(), 0), 1);
  });
  ops.add([](GeluOp op, const Frame &in) {
    bool approximate = op.getApproximate();
    auto gelu = [&](double x) {
      return x * (approximate ? sigmoid(geluExponent(x)) : normalCdf(x));
    };
    return map(gelu, in[op.getInput()]);
  });
  ops.add([](SoftmaxOp op, const Frame &in) { return softmax(in[op.getInput()], op.getAxes()); });
  ops.add(
      [](LogSoftmaxOp op, const Frame &in) { return logSoftmax(in[op.getInput()], op.getAxes()); });
  ops.add(evaluateDropout);
}

} // namespace gk::interpreter

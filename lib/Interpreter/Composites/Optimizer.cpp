// Steps of gradient descent.

#include "Formulas.h"
#include "gk/Dialect/OptimizerOps.h"

namespace gk::interpreter {

static Results evaluateMomentum(MomentumOp op, const Frame &in) {
  Dense g = in[op.getGradient()], momentum = in[op.getMomentum()];
  Dense velocity = momentum * in[op.getVelocity()] + g;
  Dense step = op.getNesterov() ? g + momentum * velocity : velocity;
  Dense weight = in[op.getWeight()] - in[op.getRate()] * step;
  return {weight, broadcastTo(velocity, weight.shape())};
}

static Results evaluateAdamApply(AdamApplyOp op, const Frame &in) {
  Dense g = in[op.getGradient()], weight = in[op.getWeight()];
  Dense v = in[op.getBeta2()] * in[op.getV()] + in[op.getRest2()] * g * g;
  Dense m = in[op.getBeta1()] * in[op.getM()] + in[op.getRest1()] * g;
  Dense update = m / (sqrt(v) + in[op.getEpsilon()]) + in[op.getDecay()] * weight;
  weight = weight - in[op.getRate()] * update;
  return {broadcastTo(v, weight.shape()), broadcastTo(m, weight.shape()), weight};
}

void defineOptimizers(Definitions &ops) {
  ops.add(evaluateMomentum);
  ops.add(evaluateAdamApply);
}

} // namespace gk::interpreter

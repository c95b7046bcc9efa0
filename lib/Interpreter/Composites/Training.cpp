// Losses and optimisers.

#include "Formulas.h"
#include "gk/Dialect/TrainingOps.h"

namespace gk::interpreter {

static Results evaluateSoftmaxCrossEntropy(SoftmaxCrossEntropyOp op, const Frame &in) {
  Dense logits = in[op.getLogits()], labels = broadcastTo(in[op.getLabels()], logits.shape());
  Dense terms = select(labels, labels * logSoftmax(logits, -1), 0);
  return {dropAxes(0 - sum(terms, -1), -1), softmax(logits, -1) - labels};
}

/// The results, all in the shape of the first, which every operand has a part in.
static Results inCommonShape(const Dense &first, const Dense &second, const Dense &third) {
  return {first, broadcastTo(second, first.shape()), broadcastTo(third, first.shape())};
}

static Results evaluateAdam(AdamOp op, const Frame &in) {
  Dense g = in[op.getGradient()], beta1 = in[op.getBeta1()], beta2 = in[op.getBeta2()];
  Dense m = beta1 * in[op.getM()] + (1 - beta1) * g;
  Dense v = beta2 * in[op.getV()] + (1 - beta2) * g * g;
  Dense q = op.getNesterov() ? beta1 * m + (1 - beta1) * g : m;
  Dense step = in[op.getRate()] * sqrt(1 - in[op.getBeta2Power()]) / (1 - in[op.getBeta1Power()]);
  return inCommonShape(in[op.getWeight()] - step * q / (sqrt(v) + in[op.getEpsilon()]), m, v);
}

static Results evaluateAdamWeightDecay(AdamWeightDecayOp op, const Frame &in) {
  Dense g = in[op.getGradient()], beta1 = in[op.getBeta1()], beta2 = in[op.getBeta2()];
  Dense m = beta1 * in[op.getM()] + (1 - beta1) * g;
  Dense v = beta2 * in[op.getV()] + (1 - beta2) * g * g;
  Dense weight = in[op.getWeight()];
  Dense update = m / (sqrt(v) + in[op.getEpsilon()]) + in[op.getDecay()] * weight;
  return inCommonShape(weight - in[op.getRate()] * update, m, v);
}

static Results evaluateLambUpdate(LambUpdateOp op, const Frame &in) {
  Dense g = in[op.getGradient()], beta1 = in[op.getBeta1()], beta2 = in[op.getBeta2()];
  auto correction = [&](const Dense &beta) {
    return map([](double b, double step) { return 1 - std::pow(b, step); }, beta, in[op.getStep()]);
  };
  Dense m = beta1 * in[op.getM()] + in[op.getRest1()] * g;
  Dense v = beta2 * in[op.getV()] + in[op.getRest2()] * g * g;
  Dense update = m / correction(beta1) / (sqrt(v / correction(beta2)) + in[op.getEpsilon()]);
  return inCommonShape(update + in[op.getUseDecay()] * in[op.getDecay()] * in[op.getWeight()], v,
                       m);
}

static Dense evaluateNllLoss(NllLossOp op, const Frame &in) {
  Dense x = in[op.getInput()], weights = in[op.getWeight()], targets = in[op.getTargets()];
  for (int64_t axis = 0; axis < targets.rank(); ++axis)
    sameSize(x.size(axis == 0 ? 0 : axis + 1), targets.size(axis));
  if (weights)
    sameSize(x.size(1), weights.size(0));
  Ints classes = toInts(targets);
  Dense losses(Kind::Real, targets.shape());
  double totalWeight = 0;
  forEachIndex(targets.shape(), [&](IntsRef sample) {
    int64_t place = offsetIn(targets.shape(), sample), target = classes[place];
    Ints index(sample);
    index.insert(index.begin() + 1, target);
    int64_t offset = offsetIn(x.shape(), index);
    if (offset < 0 || op.getIgnore() == target)
      return;
    double weight = weights ? weights.data<double>()[target] : 1;
    losses.data<double>()[place] = -x.data<double>()[offset] * weight;
    totalWeight += weight;
  });
  if (op.getReduction() == "none")
    return losses;
  return sum(flatten(losses), 0).reshape({}) / (op.getReduction() == "mean" ? totalWeight : 1);
}

void defineTraining(Definitions &ops) {
  ops.addFormula<SigmoidCrossEntropyOp>(+[](double x, double label) {
    // softplus(x) is x + softplus(-x), which leaves nothing to cancel at a label of 1.
    return x > 0 ? softplus(-x) + gate(x, 1 - label) : softplus(x) - gate(x, label);
  });
  ops.addFormula<SigmoidCrossEntropyGradOp>(+[](double dy, double x, double label) {
    return dy * (x > 0 ? 1 - label - sigmoid(-x) : sigmoid(x) - label);
  });
  ops.addFormula<LambApplyOp>(
      +[](double weightNorm, double updateNorm, double rate, double update, double weight) {
        double trust = weightNorm > 0 && updateNorm > 0 ? weightNorm / updateNorm : 1;
        return weight - trust * rate * update;
      });
  ops.add(evaluateSoftmaxCrossEntropy);
  ops.add(evaluateAdam);
  ops.add(evaluateAdamWeightDecay);
  ops.add(evaluateLambUpdate);
  ops.add(evaluateNllLoss);
}

} // namespace gk::interpreter

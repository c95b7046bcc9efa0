// Expanders for losses and optimisers.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/TrainingOps.h"

using namespace gk;

// log(1 + e^x) - x t = x ([x > 0] - t) + log(1 + e^-|x|), in which no large terms cancel.
static Expansion expandSigmoidCrossEntropy(SigmoidCrossEntropyOp op, Emitter &emit) {
  auto [x, t] = promoteOperands<2>(op, emit);
  Tensor miss = cast(x > 0, x.getElementType()) - t;
  Tensor linear = miss * select(equal(miss, 0), 0, x); // 0 for an infinite x too.
  return emit.narrow(linear + softplusExcess(x));
}

static Expansion expandSigmoidCrossEntropyGrad(SigmoidCrossEntropyGradOp op, Emitter &emit) {
  auto [dy, x, t] = promoteOperands<3>(op, emit);
  return emit.narrow(dy * (sigmoid(x) - t));
}

// -log p = log(sum(e^s)) - s, with s = x - max(x), stays finite where p underflows.
template <Form form>
static Expansion expandSoftmaxCrossEntropy(SoftmaxCrossEntropyOp op, Emitter &emit) {
  Axes axes = Axes::only(-1);
  auto [x, labels] = promoteOperands<2>(op, emit);
  Tensor t = like(x, labels);
  Tensor shifted = x - reduceMax(x, axes);
  Tensor weight = exp(shifted);
  Total total = addWeights(weight, axes, form);
  Tensor terms = t * (total.logarithm - shifted);
  Tensor loss = reduceSum(select(equal(t, 0), 0, terms), axes);
  return emit.narrow({dropAxes(loss, axes), weight * (1 / total.sum) - t});
}

static Expansion expandNllLoss(NllLossOp op, Emitter &emit) {
  auto [x, ids, weights] = promoteOperands<3>(op, emit);
  Sizes sizes = x.getSizes();
  Size classes = std::exchange(sizes[1], 1);
  Tensor targets = exactly(sizes, insertAxis(toIndex(ids), 1));
  Tensor counts = isWithin(targets, classes);
  if (std::optional<int64_t> ignore = op.getIgnore())
    counts = counts & notEqual(targets, *ignore);
  Tensor weight =
      weights ? gather(exactly(classes, weights), targets, 0) : emit.scalar(1, x.getElementType());
  Tensor picked = createComposite<GatherElementsOp>(emit, x.getElementType(), x.getValue(),
                                                    targets.getValue(), 1)[0];
  Tensor loss = select(counts, like(targets, -picked) * weight, 0);
  if (op.getReduction() == "none")
    return emit.narrow(dropAxes(loss, Axes::only(1)));
  loss = reduceSum(loss, Axes::all());
  if (op.getReduction() == "mean")
    loss = loss / reduceSum(select(counts, weight, 0), Axes::all());
  return emit.narrow(reshape(loss, {}));
}

static Tensor blend(Tensor beta, Tensor old, Tensor sample) {
  return blend(beta, old, 1 - beta, sample);
}

static Expansion expandAdam(AdamOp op, Emitter &emit) {
  auto [w, m, v, power1, power2, rate, beta1, beta2, epsilon, g] = promoteOperands<10>(op, emit);
  m = blend(beta1, m, g);
  v = blend(beta2, v, g * g);
  Tensor step = rate * sqrt(1 - power2);
  step = step / (1 - power1);
  Tensor push = step * (op.getNesterov() ? blend(beta1, m, g) : m);
  w = w - push / (sqrt(v) + epsilon);
  return emit.narrow({w, like(w, m), like(w, v)});
}

static Expansion expandAdamWeightDecay(AdamWeightDecayOp op, Emitter &emit) {
  auto [w, m, v, rate, beta1, beta2, epsilon, decay, g] = promoteOperands<9>(op, emit);
  m = blend(beta1, m, g);
  v = blend(beta2, v, g * g);
  Tensor update = m / (sqrt(v) + epsilon);
  w = w - rate * (update + decay * w);
  return emit.narrow({w, like(w, m), like(w, v)});
}

/// 1 / (1 - beta^step). The difference cancels for beta near 1, unless expm1 computes it.
static Tensor getBiasCorrection(Tensor beta, Tensor step) {
  Tensor plain = 1 - pow(beta, step);
  Tensor accurate = 0 - expm1(step * log(beta));
  return 1 / select(equal(accurate, accurate), accurate, plain); // NaN if beta has no logarithm.
}

static Expansion expandLambUpdate(LambUpdateOp op, Emitter &emit) {
  auto [g, v, m, w, beta1, rest1, beta2, rest2, epsilon, step, useDecay, decay] =
      promoteOperands<12>(op, emit);
  m = blend(beta1, m, rest1, g);
  v = blend(beta2, v, rest2, g * g);
  Tensor spread = sqrt(v * getBiasCorrection(beta2, step)) + epsilon;
  Tensor direction = m * getBiasCorrection(beta1, step) / spread;
  Tensor update = direction + useDecay * decay * w;
  return emit.narrow({update, like(update, v), like(update, m)});
}

static Expansion expandLambApply(LambApplyOp op, Emitter &emit) {
  auto [weightNorm, updateNorm, rate, update, w] = promoteOperands<5>(op, emit);
  Tensor ratio = weightNorm / updateNorm;
  Tensor trust = select(min(weightNorm, updateNorm) > 0, ratio, 1);
  return emit.narrow(w - trust * rate * update);
}

void gk::addTrainingExpanders(ExpanderRegistry &registry) {
  registry.add("log1p", expandSigmoidCrossEntropy);
  registry.add("formula", expandSigmoidCrossEntropyGrad);
  registry.add("log1p", expandSoftmaxCrossEntropy<Form::Careful>);
  registry.add("shifted", asLastResort(expandSoftmaxCrossEntropy<Form::Plain>));
  registry.add("formula", expandAdam);
  registry.add("formula", expandAdamWeightDecay);
  registry.add("formula", expandLambUpdate);
  registry.add("formula", expandLambApply);
  registry.add("gather", expandNllLoss);
}

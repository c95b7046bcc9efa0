// Expanders for the losses of binary classifiers.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/LossOps.h"

using namespace gk;

/// share * loss, which is 0 for a share of 0 even where the loss is infinite.
static Tensor weighLoss(Tensor share, Tensor loss) {
  Tensor term = share * loss;
  return select(equal(share, 0), 0, term);
}

static Expansion expandBinaryCrossEntropy(BinaryCrossEntropyOp op, Emitter &emit) {
  auto [p, t] = promoteOperands<2>(op, emit);
  Tensor ifTrue = weighLoss(t, -log(p)), rest = 1 - t;
  return emit.narrow(ifTrue + weighLoss(rest, -log1p(-p)));
}

// Both softplus(x) and softplus(-x) come from one log(1 + e^-|x|).
static Expansion expandWeightedCrossEntropy(WeightedCrossEntropyOp op, Emitter &emit) {
  auto [x, t, weight] = promoteOperands<3>(op, emit);
  Tensor excess = softplusExcess(x), share = weight * t, rest = 1 - t;
  Tensor ifTrue = weighLoss(share, max(-x, 0) + excess);
  return emit.narrow(ifTrue + weighLoss(rest, max(x, 0) + excess));
}

void gk::addLossExpanders(ExpanderRegistry &registry) {
  registry.add("log1p", expandBinaryCrossEntropy);
  registry.add("log1p", expandWeightedCrossEntropy);
}

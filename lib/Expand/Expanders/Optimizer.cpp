// Expanders for steps of gradient descent.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/OptimizerOps.h"

using namespace gk;

static Expansion expandMomentum(MomentumOp op, Emitter &emit) {
  auto [w, velocity, rate, g, momentum] = promoteOperands<5>(op, emit);
  velocity = momentum * velocity + g;
  w = w - rate * (op.getNesterov() ? g + momentum * velocity : velocity);
  return emit.narrow({w, like(w, velocity)});
}

static Expansion expandAdamApply(AdamApplyOp op, Emitter &emit) {
  auto [g, v, m, w, rate, beta1, rest1, beta2, rest2, decay, epsilon] =
      promoteOperands<11>(op, emit);
  m = blend(beta1, m, rest1, g);
  v = blend(beta2, v, rest2, g * g);
  Tensor update = m / (sqrt(v) + epsilon);
  w = w - rate * (update + decay * w);
  return emit.narrow({like(w, v), like(w, m), w});
}

void gk::addOptimizerExpanders(ExpanderRegistry &registry) {
  registry.add("formula", expandMomentum);
  registry.add("formula", expandAdamApply);
}

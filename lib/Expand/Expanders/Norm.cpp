// Expanders for the normalisations.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/NormOps.h"

using namespace gk;

static Expansion expandLayerNorm(LayerNormOp op, Emitter &emit) {
  auto [x, gamma, beta] = promoteOperands<3>(op, emit);
  auto [centred, mean, variance] = getMoments(x, Axes::startingAt(op.getAxis()));
  Tensor normal = centred * rsqrt(variance + op.getEpsilon());
  Tensor y = normal * like(x, gamma);
  return emit.narrow({beta ? y + like(x, beta) : y, mean, variance});
}

static Expansion expandRmsNorm(RmsNormOp op, Emitter &emit) {
  auto [x, gamma] = promoteOperands<2>(op, emit);
  Tensor rstd = rsqrt(average(x * x, Axes::startingAt(op.getAxis())) + op.getEpsilon());
  Tensor normal = x * rstd;
  return emit.narrow({normal * like(x, gamma), rstd});
}

// Works on the view (N, groups, C / groups, rest).
static Expansion expandGroupNorm(GroupNormOp op, Emitter &emit) {
  auto [x, gamma, beta] = promoteOperands<3>(op, emit);
  Size groups = op.getGroups(), members = x.getSize(1) / groups;
  Tensor grouped = splitAxis(joinAxes(x, 2, x.getRank()), 1, {groups, members});
  Axes axes = Axes::startingAt(2);
  auto [centred, mean, variance] = getMoments(grouped, axes);
  Tensor rstd = rsqrt(variance + op.getEpsilon());
  Tensor scaled = centred * (rstd * reshape(gamma, {groups, members, 1}));
  Tensor y = scaled + reshape(beta, {groups, members, 1});
  return emit.narrow({reshape(y, x.getSizes()), dropAxes(mean, axes), dropAxes(rstd, axes)});
}

// Folding the mean into beta would save a subtraction, but cancels where the mean is large.
static Expansion expandBatchNorm(BatchNormOp op, Emitter &emit) {
  auto [x, gamma, beta, mean, variance] = promoteOperands<5>(op, emit);
  Tensor rstd = along(x, op.getAxis(), rsqrt(variance + op.getEpsilon()));
  Tensor scale = rstd * along(x, op.getAxis(), gamma);
  Tensor scaled = (x - along(x, op.getAxis(), mean)) * scale;
  return emit.narrow(scaled + along(x, op.getAxis(), beta));
}

static Expansion expandBatchNormTraining(BatchNormTrainingOp op, Emitter &emit) {
  Axes axes = Axes::allBut(op.getAxis());
  auto [x, gamma, beta, oldMean, oldVariance] = promoteOperands<5>(op, emit);
  auto [centred, mean, variance] = getMoments(x, axes);
  Tensor rstd = rsqrt(variance + op.getEpsilon());
  Tensor scaled = centred * (rstd * along(x, op.getAxis(), gamma));
  if (!op.getBiased()) {
    Tensor n = emit.fromSize(countAlong(x, axes), x.getElementType());
    variance = variance * (n / (n - 1));
  }
  auto blend = [&](Tensor old, Tensor batch) {
    Tensor kept = along(batch, op.getAxis(), old) * (1 - op.getMomentum());
    return dropAxes(kept + batch * op.getMomentum(), axes);
  };
  return emit.narrow({scaled + along(x, op.getAxis(), beta), blend(oldMean, mean),
                      blend(oldVariance, variance), dropAxes(mean, axes), dropAxes(rstd, axes)});
}

static Expansion expandStandardize(StandardizeOp op, Emitter &emit) {
  Moments moments = getMoments(emit.widen(op.getInput()), Axes::of(op.getAxes()));
  return emit.narrow(moments.centred * (1 / (sqrt(moments.variance) + op.getEpsilon())));
}

// This divides, as the reciprocal of a tiny norm overflows.
template <Form form>
static Expansion expandLpNormalize(LpNormalizeOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor norm = lpNorm(x, Axes::of(op.getAxes()), op.getP(), form);
  return emit.narrow(x / select(equal(norm, 0), infinity, norm));
}

static Expansion expandLocalResponseNorm(LocalResponseNormOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  int64_t size = op.getSize();
  Tensor near = windows(padAxis(x, 1, (size - 1) / 2, size / 2), 1, size, 1, 1);
  Tensor energy = reshape(reduceSum(near * near, Axes::only(2)), x.getSizes());
  Tensor base = op.getBias() + energy * (op.getAlpha() / static_cast<double>(size));
  return emit.narrow(x * pow(base, -op.getBeta()));
}

void gk::addNormExpanders(ExpanderRegistry &registry) {
  registry.add("centred", unlessHalf(expandLayerNorm));
  registry.add("formula", unlessHalf(expandRmsNorm));
  registry.add("centred", unlessHalf(expandGroupNorm));
  registry.add("formula", expandBatchNorm);
  registry.add("centred", unlessHalf(expandBatchNormTraining));
  registry.add("centred", unlessHalf(expandStandardize));
  registry.add("wide-range", expandLpNormalize<Form::Careful>);
  registry.add("formula", unlessHalf(asLastResort(expandLpNormalize<Form::Plain>)));
  registry.add("windows", unlessHalf(expandLocalResponseNorm));
}

// Expanders for the gradients.

#include "../Views.h"
#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/GradientOps.h"

#include <numbers>

using namespace gk;

static Expansion expandSigmoidGrad(SigmoidGradOp op, Emitter &emit) {
  auto [dy, y] = promoteOperands<2>(op, emit);
  return emit.narrow(dy * (y * (1 - y)));
}

// (1 - y) (1 + y) stays accurate near |y| = 1, where 1 - y^2 cancels.
static Expansion expandTanhGrad(TanhGradOp op, Emitter &emit) {
  auto [dy, y] = promoteOperands<2>(op, emit);
  Tensor below = 1 - y;
  return emit.narrow(dy * (below * (1 + y)));
}

static Expansion expandSqrtGrad(SqrtGradOp op, Emitter &emit) {
  auto [dy, y] = promoteOperands<2>(op, emit);
  return emit.narrow(dy * 0.5 / y);
}

static Expansion expandSoftplusGrad(SoftplusGradOp op, Emitter &emit) {
  auto [dy, x] = promoteOperands<2>(op, emit);
  return emit.narrow(dy / (1 + exp(-x)));
}

/// The derivative of x sigmoid(z) by x, which is s + growth s (1 - s), given growth = x dz/dx.
/// Both s = sigmoid(z) and 1 - s come from one e^-|z|, with no subtraction.
static Tensor differentiateGate(Tensor z, Tensor growth) {
  Tensor power = exp(-abs(z));
  Tensor larger = 1 / (1 + power);
  Tensor smaller = power * larger;
  Tensor s = select(z < 0, smaller, larger);
  return s + growth * (smaller * larger);
}

// Past |x| = 800 the derivative has reached its limits, in f64 too.
static Expansion expandSiluGrad(SiluGradOp op, Emitter &emit) {
  auto [dy, unbounded] = promoteOperands<2>(op, emit);
  Tensor x = clamp(unbounded, -800, 800);
  return emit.narrow(dy * differentiateGate(x, x));
}

static Expansion expandReluGrad(ReluGradOp op, Emitter &emit) {
  return select(emit.tensor(op.getY()) > 0, emit.tensor(op.getDy()), 0);
}

// Past |x| = 40 both derivatives have reached their limits, in f64 too.
static Expansion expandGeluGrad(GeluGradOp op, Emitter &emit) {
  auto [dy, unbounded] = promoteOperands<2>(op, emit);
  Tensor x = clamp(unbounded, -40, 40);
  Tensor square = x * x;
  if (op.getApproximate()) {
    Tensor z = x * (square * geluCubic + geluLinear);
    return emit.narrow(dy * differentiateGate(z, x * (square * (3 * geluCubic) + geluLinear)));
  }
  Tensor density = exp(square * -0.5) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  Tensor cdf = normalCdf(x);
  return emit.narrow(dy * (cdf + x * density));
}

static Expansion expandDropoutGrad(DropoutGradOp op, Emitter &emit) {
  auto [dy, mask] = promoteOperands<2>(op, emit);
  return emit.narrow(dy * mask * (1 / op.getKeep()));
}

/// Sums `x` over the axes along which `operand` was broadcast to its shape. A dynamic size s may be
/// 1 or the whole size n, so that axis becomes (n / s, s), and the sum runs over the first.
static Tensor sumTo(Tensor operand, Tensor x) {
  Sizes factors, kept = alignSizes(operand, std::max(x.getRank(), operand.getRank()));
  llvm::SmallVector<int64_t> summed;
  for (auto [whole, size] : llvm::zip(x.getSizes(), kept)) {
    bool isOne = size.getStatic() == 1;
    if (!size.isKnownToEqual(whole) && (isOne || !size.isStatic())) {
      summed.push_back(std::ssize(factors));
      factors.push_back(whole / size);
    }
    if (!isOne || size.isKnownToEqual(whole))
      factors.push_back(size);
  }
  return reshape(reduceSum(reshape(x, factors), Axes::of(summed)), operand.getSizes());
}

static Expansion expandExtremumGrad(ExtremumGradOp op, Emitter &emit) {
  Tensor dy = emit.tensor(op.getDy()), a = emit.tensor(op.getLhs()), b = emit.tensor(op.getRhs());
  Tensor wins = op.getCombiner() == Combiner::Max ? a >= b : a <= b;
  return {sumTo(a, select(wins, dy, 0)), sumTo(b, select(wins, 0, dy))};
}

static Expansion expandBiasAddGrad(BiasAddGradOp op, Emitter &emit) {
  Axes axes = Axes::allBut(op.getAxis());
  return dropAxes(reduceSum(emit.tensor(op.getDy()), axes), axes);
}

static Expansion expandSoftmaxGrad(SoftmaxGradOp op, Emitter &emit) {
  auto [dy, probability, scale] = promoteOperands<3>(op, emit);
  Tensor y = like(dy, probability);
  Tensor dx = y * (dy - reduceSum(dy * y, Axes::of(op.getAxes())));
  return emit.narrow(scale ? dx * like(dy, scale) : dx);
}

static Expansion expandLogSoftmaxGrad(LogSoftmaxGradOp op, Emitter &emit) {
  auto [dy, y] = promoteOperands<2>(op, emit);
  Tensor total = reduceSum(dy, Axes::of(op.getAxes()));
  return emit.narrow(dy - like(dy, exp(y)) * total);
}

// dx = r (h - mean(h) - u mean(h u)). Neither mean waits for the other, so they share a pass.
static Expansion expandLayerNormGrad(LayerNormGradOp op, Emitter &emit) {
  Axes row = Axes::startingAt(op.getAxis()), batch = Axes::before(op.getParamsAxis());
  auto [gradient, x, gamma, mean, variance] = promoteOperands<5>(op, emit);
  Tensor dy = like(x, gradient);
  Tensor r = like(x, rsqrt(variance + op.getEpsilon()));
  Tensor u = (x - like(x, mean)) * r;
  Tensor h = dy * like(x, gamma);
  Tensor centred = h - average(h, row);
  Tensor dx = r * (centred - u * average(h * u, row));
  return emit.narrow(
      {dx, dropAxes(reduceSum(dy * u, batch), batch), dropAxes(reduceSum(dy, batch), batch)});
}

// The two means in dx are dbeta / n and dgamma / n, and r multiplies whole channels at once.
static Expansion expandBatchNormGrad(BatchNormGradOp op, Emitter &emit) {
  Axes axes = Axes::allBut(op.getAxis());
  auto [gradient, x, gamma, mean, spread] = promoteOperands<5>(op, emit);
  Tensor dy = like(x, gradient);
  Tensor r = along(x, op.getAxis(), op.getTraining() ? spread : rsqrt(spread + op.getEpsilon()));
  Tensor centred = x - along(x, op.getAxis(), mean);
  Tensor dgamma = reduceSum(dy * centred, axes) * r;
  Tensor dbeta = reduceSum(dy, axes);
  if (op.getTraining()) {
    Tensor n = emit.fromSize(countAlong(x, axes), x.getElementType());
    dy = dy - dbeta / n;
    dy = dy - centred * (dgamma / n * r);
  }
  Tensor dx = dy * (along(x, op.getAxis(), gamma) * r);
  return emit.narrow({dx, dropAxes(dgamma, axes), dropAxes(dbeta, axes)});
}

void gk::addGradientExpanders(ExpanderRegistry &registry) {
  registry.add("formula", expandSigmoidGrad);
  registry.add("factored", expandTanhGrad);
  registry.add("formula", expandSqrtGrad);
  registry.add("exp", expandSoftplusGrad);
  registry.add("exp", expandSiluGrad);
  registry.add("select", expandReluGrad);
  registry.add("formula", expandGeluGrad);
  registry.add("mask", expandDropoutGrad);
  registry.add("select", expandExtremumGrad);
  registry.add("sum", expandBiasAddGrad);
  registry.add("formula", expandSoftmaxGrad);
  registry.add("formula", expandLogSoftmaxGrad);
  registry.add("formula", expandLayerNormGrad);
  registry.add("formula", expandBatchNormGrad);
}

// Expanders for activation functions, softmax and dropout.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ActivationOps.h"

using namespace gk;

static Expansion expandRelu(ReluOp op, Emitter &emit) { return max(emit.tensor(op.getInput()), 0); }

static Expansion expandSigmoid(SigmoidOp op, Emitter &emit) {
  return emit.narrow(sigmoid(emit.widen(op.getInput())));
}

static Expansion expandSilu(SiluOp op, Emitter &emit) {
  Tensor x = boundBelow(op, emit.widen(op.getInput()));
  return emit.narrow(x / (1 + exp(-x)));
}

// log(1 + e^x) = max(x, 0) + log(1 + e^-|x|), which cannot overflow.
static Expansion expandSoftplus(SoftplusOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor excess = softplusExcess(x);
  return emit.narrow(max(x, 0) + excess);
}

// From |x| = `flat` on, it rounds to 1.
static Expansion expandSoftsign(SoftsignOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  double flat = isHalf(x) ? 0x1p13 : 0x1p60;
  x = clamp(x, -flat, flat);
  return emit.narrow(x / (1 + abs(x)));
}

// tanh(log(1 + e^x)) = n / (n + 2), with n = e^x (e^x + 2). From x = 20 on, that rounds to 1.
static Expansion expandMish(MishOp op, Emitter &emit) {
  Tensor x = boundBelow(op, emit.widen(op.getInput()));
  Tensor power = exp(min(x, isHalf(x) ? 4.5 : 20));
  Tensor n = power * (power + 2);
  return emit.narrow(x * (n / (n + 2)));
}

// Unlike x / 6 + 1 / 2, x + 3 is exact near its zero.
static Expansion expandHardSwish(HardSwishOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  if (isPlain(op))
    return emit.narrow(x * clamp(x + 3, 0, 6) * (1.0 / 6));
  x = max(x, -3);
  return emit.narrow(x * min((x + 3) * (1.0 / 6), 1));
}

static Expansion expandHardSigmoid(HardSigmoidOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  // A slope of 0 is flat at the infinities too.
  x = op.getSlope() == 0 ? clamp(x, -1, 1) : x;
  return emit.narrow(clamp(x * op.getSlope() + op.getOffset(), 0, 1));
}

// The approximation uses (1 + tanh u) / 2 = 1 / (1 + e^(-2 u)), which does not cancel for u < 0.
static Expansion expandGelu(GeluOp op, Emitter &emit) {
  Tensor x = boundBelow(op, emit.widen(op.getInput()));
  if (!op.getApproximate())
    return emit.narrow(x * normalCdf(x));
  return emit.narrow(x / (1 + exp(x * (x * x * -geluCubic - geluLinear))));
}

static Expansion expandLeakyRelu(LeakyReluOp op, Emitter &emit) {
  auto [x, alpha] = promoteOperands<2>(op, emit);
  // A slope of 0 is flat at -inf too.
  Tensor leak = alpha * select(equal(alpha, 0), -1, x);
  return emit.narrow(select(x < 0, leak, x));
}

static Expansion expandElu(EluOp op, Emitter &emit) {
  auto [x, alpha] = promoteOperands<2>(op, emit);
  Tensor tail = alpha * expm1(x);
  return emit.narrow(select(x > 0, x, tail));
}

static Expansion expandCelu(CeluOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor tail = op.getAlpha() * expm1(x / op.getAlpha());
  return emit.narrow(select(x > 0, x, tail));
}

static Expansion expandSelu(SeluOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor tail = op.getAlpha() * expm1(x);
  return emit.narrow(op.getGamma() * select(x > 0, x, tail));
}

static Expansion expandSwish(SwishOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  double alpha = op.getAlpha();
  if (alpha == 0)
    return emit.narrow(x * 0.5);
  Tensor bounded = alpha > 0 || isPlain(op) ? boundBelow(op, x) : min(x, getLargest(x));
  return emit.narrow(bounded / (1 + exp(x * -alpha)));
}

static Expansion expandThresholdedRelu(ThresholdedReluOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  return emit.narrow(select(x > op.getThreshold(), x, 0));
}

static Expansion expandShrink(ShrinkOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor raised = x + op.getBias(), lowered = x - op.getBias();
  Tensor upper = select(x > op.getThreshold(), lowered, 0);
  return emit.narrow(select(x < -op.getThreshold(), raised, upper));
}

// y = e^(x - m) / sum(e^(x - m)), where m = max(x) keeps the exponent from overflowing.
// The sum lies in [1, count], so its reciprocal is safe to multiply by.
static Expansion expandSoftmax(SoftmaxOp op, Emitter &emit) {
  Axes axes = Axes::of(op.getAxes());
  Tensor x = emit.widen(op.getInput());
  Tensor weight = exp(x - reduceMax(x, axes));
  // That is not so in f16, where the weights of a long row are scaled down.
  if (isHalf(x)) {
    int64_t count = std::max<int64_t>(countAlong(x, axes).getStatic(), 1);
    weight = weight * std::min(1.0, 0x1p15 / static_cast<double>(llvm::PowerOf2Ceil(count)));
    return weight / reduceSum(weight, axes);
  }
  return emit.narrow(weight * (1 / reduceSum(weight, axes)));
}

// Adding the logarithm to a large maximum first would round it away.
template <Form form>
static Expansion expandLogSoftmax(LogSoftmaxOp op, Emitter &emit) {
  Axes axes = Axes::of(op.getAxes());
  Tensor x = emit.widen(op.getInput());
  Tensor shifted = x - reduceMax(x, axes);
  return emit.narrow(shifted - addWeights(exp(shifted), axes, form).logarithm);
}

static Expansion expandHardmax(HardmaxOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  mlir::Type counter = getCounterType(emit, x.getSize(op.getAxis()));
  Tensor first = findExtremum(x, Combiner::Max, op.getAxis(), /*last=*/false).index;
  return emit.narrow(like(x, equal(indexAlong(x, op.getAxis(), counter), first)));
}

static Expansion expandDropout(DropoutOp op, Emitter &emit) {
  Tensor x = promote(op, op.getInput(), emit);
  Tensor mask = cast(emit.tensor(op.getRandom()) <= op.getKeep(), x.getElementType());
  Tensor y = x * mask * (1 / op.getKeep());
  return emit.narrow({y, like(y, mask)});
}

void gk::addActivationExpanders(ExpanderRegistry &registry) {
  registry.add("max", expandRelu);
  registry.add("exp", expandSigmoid);
  registry.add("exp", expandSilu);
  registry.add("log1p", expandSoftplus);
  registry.add("formula", expandSoftsign);
  registry.add("rational", expandMish);
  registry.add("clamp", expandHardSwish);
  registry.add("clamp", expandHardSigmoid);
  registry.add("formula", expandGelu);
  registry.add("select", expandLeakyRelu);
  registry.add("select", expandElu);
  registry.add("shifted", expandSoftmax);
  registry.add("log1p", expandLogSoftmax<Form::Careful>);
  registry.add("shifted", asLastResort(expandLogSoftmax<Form::Plain>));
  registry.add("mask", expandDropout);
  registry.add("select", expandCelu);
  registry.add("select", expandSelu);
  registry.add("exp", expandSwish);
  registry.add("select", expandThresholdedRelu);
  registry.add("select", expandShrink);
  registry.add("compare", expandHardmax);
}

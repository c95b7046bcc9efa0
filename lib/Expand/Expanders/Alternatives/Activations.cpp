// Activation functions in terms of each other.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayerOps.h"

#include <numbers>

using namespace gk;

static Tensor relu(Tensor x) { return apply<ReluOp>(x); }
static Tensor logistic(Tensor x) { return apply<SigmoidOp>(x); }

static Tensor clip(Tensor x, std::optional<double> low, std::optional<double> high) {
  auto bound = [&](std::optional<double> number) {
    return number ? x.getBuilder().scalar(*number, x.getElementType()).getValue() : nullptr;
  };
  mlir::Value lowest = bound(low);
  return apply<ClipOp>(x, lowest, bound(high));
}

/// x gate(x), for a gate that is 0 at -inf. The plain form gives NaN there, where the limit is 0.
template <Form form>
static Expansion applyGate(mlir::Operation *op, Emitter &emit,
                           llvm::function_ref<Tensor(Tensor)> gate) {
  Tensor x = emit.tensor(op->getOperand(0));
  if (form == Form::Careful)
    x = boundBelow(op, x);
  Tensor y = x * gate(x);
  return form == Form::Careful ? y : emit.lastResort(y, "gives NaN at -inf");
}

static Tensor keepPlain(mlir::Operation *op, Tensor replacement) {
  if (isPlain(op))
    replacement.getValue().getDefiningOp()->setAttr(plainAttr, op->getAttr(plainAttr));
  return replacement;
}

template <Form form>
static Expansion expandSiluBySigmoid(SiluOp op, Emitter &emit) {
  return applyGate<form>(op, emit, logistic);
}

static Expansion expandSiluBySwish(SiluOp op, Emitter &emit) {
  return keepPlain(op, apply<SwishOp>(emit.tensor(op.getInput()), 1.0));
}

static Expansion expandSwishBySilu(SwishOp op, Emitter &emit) {
  if (op.getAlpha() != 1)
    return emit.decline("alpha is not 1");
  return keepPlain(op, apply<SiluOp>(emit.tensor(op.getInput())));
}

template <Form form>
static Expansion expandSwishBySigmoid(SwishOp op, Emitter &emit) {
  if (op.getAlpha() <= 0)
    return emit.decline("alpha is not positive");
  return applyGate<form>(op, emit, [&](Tensor x) { return logistic(x * op.getAlpha()); });
}

template <Form form>
static Expansion expandMishBySoftplus(MishOp op, Emitter &emit) {
  return applyGate<form>(op, emit, [](Tensor x) { return tanh(apply<SoftplusOp>(x)); });
}

template <Form form>
static Expansion expandHardSwishByGate(HardSwishOp op, Emitter &emit) {
  return applyGate<form>(op, emit, [](Tensor x) { return apply<HardSigmoidOp>(x); });
}

// The gate is (1 + erf(x / sqrt 2)) / 2, or for the approximation, (1 + tanh u) / 2. Below 0 its
// error is small against 1, but not against its own value.
template <Form form>
static Expansion expandGeluByErf(GeluOp op, Emitter &emit) {
  return applyGate<form>(op, emit, [&](Tensor x) {
    if (!op.getApproximate())
      return (erf(x * (std::numbers::sqrt2 / 2)) + 1) * 0.5;
    return (tanh(x * (x * x * (geluCubic / 2) + geluLinear / 2)) + 1) * 0.5;
  });
}

static Expansion expandGeluBySigmoid(GeluOp op, Emitter &emit) {
  if (!op.getApproximate())
    return emit.decline("it is the exact function");
  return applyGate<Form::Careful>(
      op, emit, [](Tensor x) { return logistic(x * (x * x * geluCubic + geluLinear)); });
}

static Expansion expandGeluByItsTwin(GeluOp op, Emitter &emit) {
  return emit.approximate(5e-4, apply<GeluOp>(emit.tensor(op.getInput()), !op.getApproximate()));
}

static Expansion expandSigmoidByTanh(SigmoidOp op, Emitter &emit) {
  return emit.lastResort(tanh(emit.tensor(op.getInput()) * 0.5) * 0.5 + 0.5, cancels);
}

static Expansion expandTanhBySigmoid(TanhOp op, Emitter &emit) {
  return emit.lastResort(logistic(emit.tensor(op.getInput()) * 2) * 2 - 1, cancels);
}

// A target's sigmoid has few right digits in its tails. So where there are digits to spare, the
// argument is divided by 8, and the result raised to that power.
static Expansion expandExpBySigmoid(ExpOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  int squarings = x.getElementType().getIntOrFloatBitWidth() < 32 ? 0 : 3;
  x = x * std::ldexp(1, -squarings);
  Tensor rising = logistic(x), y = rising / logistic(-x);
  for (int step = 0; step < squarings; ++step)
    y = y * y;
  return emit.lastResort(y, "is only as accurate as the sigmoid's tails");
}

static Expansion expandHardSigmoidByClip(HardSigmoidOp op, Emitter &emit) {
  if (op.getSlope() == 0)
    return emit.decline("an infinity times its slope is NaN");
  return emit.narrow(clip(emit.widen(op.getInput()) * op.getSlope() + op.getOffset(), 0, 1));
}

static Expansion expandReluByClip(ReluOp op, Emitter &emit) {
  return clip(emit.tensor(op.getInput()), 0, std::nullopt);
}

namespace {
/// An operand of gk.max or gk.min, and the number that the other one holds.
struct Bounded {
  Tensor x;
  double bound;
};
} // namespace

static std::optional<Bounded> findBound(mlir::Operation *op, Emitter &emit) {
  for (unsigned side : {1, 0})
    if (std::optional<double> bound = findNumber(emit.tensor(op->getOperand(side))))
      return Bounded{emit.tensor(op->getOperand(1 - side)), *bound};
  return std::nullopt;
}

// One clip also does the work of a gk.max before a gk.min.
static Expansion expandExtremumByClip(mlir::Operation *op, Emitter &emit) {
  std::optional<Bounded> own = findBound(op, emit);
  if (!own)
    return emit.decline("neither operand is a number");
  if (llvm::isa<MaxOp>(op))
    return clip(own->x, own->bound, std::nullopt);
  auto before = own->x.getValue().getDefiningOp<MaxOp>();
  if (auto low = before ? findBound(before, emit) : std::nullopt; low && low->bound <= own->bound)
    return clip(low->x, low->bound, own->bound);
  return clip(own->x, std::nullopt, own->bound);
}

// max(x, b) = b + relu(x - b), which rounds x as coarsely as b.
static Expansion expandExtremumByRelu(mlir::Operation *op, Emitter &emit) {
  constexpr double largestBound = 16;
  std::optional<Bounded> own = findBound(op, emit);
  if (!own || std::abs(own->bound) > largestBound)
    return emit.decline("neither operand is a small number");
  auto [x, bound] = *own;
  bool isMax = llvm::isa<MaxOp>(op);
  if (bound == 0)
    return isMax ? relu(x) : -relu(-x);
  return emit.lastResort(isMax ? relu(x - bound) + bound : bound - relu(bound - x), cancels);
}

static Expansion expandLeakyReluByParts(LeakyReluOp op, Emitter &emit) {
  auto [x, alpha] = promoteOperands<2>(op, emit);
  Tensor leak = alpha * min(x, 0);
  Expansion y = emit.narrow(relu(x) + leak);
  ElementRange slopes = getRange(op.getAlpha());
  return slopes.isFinite() && (slopes.low > 0 || slopes.high < 0)
             ? y
             : emit.lastResort(y, "gives NaN for 0 times an infinite input or slope");
}

/// x above 0, and alpha (e^(x / width) - 1) below.
static Tensor addExponentialTail(Tensor x, Operand alpha, double width = 1) {
  Tensor tail = alpha * expm1(min(x, 0) / width);
  return relu(x) + tail;
}

static Expansion expandEluByParts(EluOp op, Emitter &emit) {
  auto [x, alpha] = promoteOperands<2>(op, emit);
  if (!getRange(op.getAlpha()).isFinite())
    return emit.decline("alpha is not known to be finite");
  return emit.narrow(addExponentialTail(x, alpha));
}

static Expansion expandCeluByParts(CeluOp op, Emitter &emit) {
  return emit.narrow(addExponentialTail(emit.widen(op.getInput()), op.getAlpha(), op.getAlpha()));
}

static Expansion expandSeluByParts(SeluOp op, Emitter &emit) {
  return emit.narrow(addExponentialTail(emit.widen(op.getInput()), op.getAlpha()) * op.getGamma());
}

static Expansion expandSoftmaxByItsLog(SoftmaxOp op, Emitter &emit) {
  return emit.narrow(exp(apply<LogSoftmaxOp>(emit.widen(op.getInput()), op.getAxes())));
}

// The input is the mask of scores that are all 0, and the values are the identity matrix.
static Expansion expandSoftmaxByAttention(SoftmaxOp op, Emitter &emit) {
  constexpr int64_t longest = 1024;
  Tensor x = emit.tensor(op.getInput());
  x = isolateAxes(x, Axes::of(op.getAxes()).resolve(x));
  if (!x || x.getShape()[1] > longest)
    return emit.decline("its axes are not neighbours, or are too long");
  x = swapAxes(x, 1, 2);
  mlir::Type element = x.getElementType(), i32 = emit.getOpBuilder().getI32Type();
  Size rows = countAlong(x, Axes::before(2)), length = x.getSize(2);
  Tensor query = emit.fill(0, element, {1, 1, rows, 1});
  Tensor key = emit.fill(0, element, {1, 1, length, 1});
  Tensor row = emit.iota(i32, {1, 1, length, length}, 2);
  Tensor identity = cast(equal(row, emit.iota(i32, row.getSizes(), 3)), element);
  Tensor y = compose<AttentionOp>(query, key.getValue(), identity.getValue(),
                                  reshape(x, {rows, length}).getValue(), /*past=*/mlir::Value(),
                                  /*causal=*/false, /*scale=*/mlir::FloatAttr());
  return emit.lastResort(reshape(swapAxes(reshape(y, x.getSizes()), 1, 2), getStaticSizes(op)),
                         "gives 0 for a row that is all -inf");
}

void gk::addActivationAlternatives(Alternatives &forms) {
  using enum Form;
  forms.add("gate", expandSiluBySigmoid<Careful>);
  forms.add("plain-gate", expandSiluBySigmoid<Plain>);
  forms.add("swish", expandSiluBySwish);
  forms.add("silu", expandSwishBySilu);
  forms.add("gate", expandSwishBySigmoid<Careful>);
  forms.add("plain-gate", expandSwishBySigmoid<Plain>);
  forms.add("gate", expandMishBySoftplus<Careful>);
  forms.add("plain-gate", expandMishBySoftplus<Plain>);
  forms.add("gate", expandHardSwishByGate<Careful>);
  forms.add("plain-gate", expandHardSwishByGate<Plain>);
  forms.add("gate", expandGeluByErf<Careful>);
  forms.add("plain-gate", expandGeluByErf<Plain>);
  forms.add("sigmoid-gate", expandGeluBySigmoid);
  forms.add("twin", expandGeluByItsTwin);
  forms.add("tanh", expandSigmoidByTanh);
  forms.add("sigmoid", expandTanhBySigmoid);
  forms.add("sigmoid", expandExpBySigmoid);
  forms.add("clip", expandHardSigmoidByClip);
  forms.add("clip", expandReluByClip);
  forms.addFor<MaxOp, MinOp>("clip", expandExtremumByClip);
  forms.addFor<MaxOp, MinOp>("relu", expandExtremumByRelu, Demands::Floats);
  forms.add("relu", expandLeakyReluByParts);
  forms.add("relu", expandEluByParts);
  forms.add("relu", expandCeluByParts);
  forms.add("relu", expandSeluByParts);
  forms.add("log-softmax", expandSoftmaxByItsLog);
  forms.add("attention", expandSoftmaxByAttention, Demands::StaticSizes);
}

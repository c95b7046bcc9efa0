// Expanders for the arithmetic composites.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ArithmeticOps.h"

#include <numbers>

using namespace gk;

static Expansion expandSquare(SquareOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return x * x;
}

static Expansion expandReciprocal(ReciprocalOp op, Emitter &emit) {
  return 1 / emit.tensor(op.getInput());
}

// acos x = 2 atan(sqrt((1 - x) / (1 + x))), which stays accurate at both ends.
static Expansion expandAcos(AcosOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor below = 1 - x;
  return emit.narrow(2 * atan(sqrt(below / (1 + x))));
}

static Expansion expandAsin(AsinOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor below = 1 - x;
  return emit.narrow(atan(x / sqrt(below * (1 + x))));
}

static Expansion expandTan(TanOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor sine = sin(x);
  return emit.narrow(sine / cos(x));
}

/// Whether the sign bit of a number is set, as it is for -0.
static Tensor hasMinus(Tensor x) { return x + 1 / x < 0; }

// The angle in the first quadrant, mirrored by the signs. 0 / 0 counts as 0, and inf / inf as 1.
static Expansion expandAtan2(Atan2Op op, Emitter &emit) {
  auto [y, x] = promoteOperands<2>(op, emit);
  Tensor rise = abs(y), run = abs(x), slope = rise / run;
  Tensor isDiagonal = equal(rise, run);
  Tensor angle = atan(select(isDiagonal, cast(rise > 0, rise.getElementType()), slope));
  Tensor behind = std::numbers::pi - angle;
  angle = select(hasMinus(x), behind, angle);
  Tensor below = -angle;
  return emit.narrow(select(hasMinus(y), below, angle));
}

// log(x) / log(base), in a type wide enough that a whole number rounds to itself.
template <typename Op, int base>
static Expansion expandWideLogarithm(Op op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  if (x.getElementType().isF64())
    return emit.decline("no type is wider than f64");
  if (op.getType().getElementType().isF32())
    x = cast(x, emit.getOpBuilder().getF64Type());
  return emit.narrow(log(x) * (1 / std::log(base)));
}

// Without a wider type, what lies within its rounding error of a whole number becomes that number.
template <typename Op, int base>
static Expansion expandLogarithm(Op op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor y = log(x) * (1 / std::log(base));
  Tensor whole = round(y), miss = abs(y - whole);
  double rounding = x.getElementType().isF64() ? 0x1.8p-52 : 0x1.8p-23;
  return emit.narrow(select(miss <= abs(whole) * rounding, whole, y));
}

/// An odd function of `x`, from its value at |x|. A zero keeps its sign.
static Tensor makeOdd(Tensor x, Tensor magnitude) {
  Tensor opposite = -magnitude;
  Tensor notPositive = select(x < 0, opposite, x);
  return select(x > 0, magnitude, notPositive);
}

// With h = e^(|x| / 2), sinh |x| = (h - 1) (h + 1) (1 + 1 / h^2) / 2. Nothing cancels, and it
// overflows no sooner than sinh does.
static Expansion expandSinh(SinhOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor t = expm1(abs(x) * 0.5);
  Tensor h = t + 1;
  Tensor rising = t * ((t + 2) * 0.5);
  return emit.narrow(makeOdd(x, rising * (1 + 1 / (h * h))));
}

static Expansion expandCosh(CoshOp op, Emitter &emit) {
  Tensor h = exp(abs(emit.widen(op.getInput())) * 0.5);
  Tensor rising = h * 0.5 * h;
  return emit.narrow(rising + 0.25 / rising);
}

/// log(1 + excess), where 1 + excess = x + sqrt(x^2 ± 1). Before that overflows, it rounds to 2 x.
static Tensor logOfRootSum(Tensor x, Tensor excess) {
  Tensor isLarge = x > (isHalf(x) ? 0x1p6 : 0x1p28);
  Tensor y = log1p(select(isLarge, x - 1, excess));
  return select(isLarge, y + std::numbers::ln2, y);
}

static Expansion expandAsinh(AsinhOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor a = abs(x), square = x * x;
  return emit.narrow(makeOdd(x, logOfRootSum(a, a + square / (1 + sqrt(1 + square)))));
}

static Expansion expandAcosh(AcoshOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor t = x - 1;
  Tensor root = sqrt(t); // NaN for every x below 1.
  return emit.narrow(logOfRootSum(x, t + root * sqrt(x + 1)));
}

// atanh a = log(1 + 2 a / (1 - a)) / 2.
static Expansion expandAtanh(AtanhOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor a = abs(x);
  return emit.narrow(makeOdd(x, log1p(2 * (a / (1 - a))) * 0.5));
}

static Expansion expandSign(SignOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor notPositive = select(x < 0, -1, x);
  return select(x > 0, 1, notPositive);
}

static Expansion expandFloorMod(FloorModOp op, Emitter &emit) {
  return floorMod(emit.tensor(op.getLhs()), emit.tensor(op.getRhs()));
}

static Expansion expandAddN(AddNOp op, Emitter &emit) {
  Tensor sum = emit.widen(op.getInputs().front());
  for (mlir::Value term : op.getInputs().drop_front())
    sum = sum + emit.widen(term);
  return emit.narrow(sum);
}

static Expansion expandSquaredDifference(SquaredDifferenceOp op, Emitter &emit) {
  auto [a, b] = promoteOperands<2>(op, emit);
  Tensor difference = a - b;
  return emit.narrow(difference * difference);
}

static Expansion expandMulAdd(MulAddOp op, Emitter &emit) {
  return emit.tensor(op.getLhs()) * emit.tensor(op.getRhs()) + emit.tensor(op.getAddend());
}

static Expansion expandClipByNorm(ClipByNormOp op, Emitter &emit) {
  auto [x, threshold, lowest] = promoteOperands<3>(op, emit);
  Tensor root = sqrt(x);
  return emit.narrow(max(select(x > threshold, root, x), lowest));
}

static Expansion expandClip(ClipOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (op.getLow())
    x = max(x, emit.tensor(op.getLow()));
  return op.getHigh() ? min(x, emit.tensor(op.getHigh())) : x;
}

static Expansion expandBiasAdd(BiasAddOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return x + along(x, op.getAxis(), emit.tensor(op.getBias()));
}

static Expansion expandIsNan(IsNanOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return notEqual(x, x);
}

static Expansion expandIsInf(IsInfOp op, Emitter &emit) {
  return equal(abs(emit.tensor(op.getInput())), infinity);
}

// A select between the parts fuses, where a concat would end the kernel.
static Expansion expandComplex(ComplexOp op, Emitter &emit) {
  Tensor real = insertAxis(emit.tensor(op.getReal()), -1);
  Tensor imag = insertAxis(emit.tensor(op.getImag()), -1);
  Tensor part = emit.iota(getCounterType(emit, 2), {2}, 0);
  return asComplex(select(equal(part, 0), real, imag));
}

/// The real (0) or imaginary (1) part of `z`.
static Tensor getPart(Tensor z, int64_t part) {
  return dropAxes(sliceAxis(asReal(z), -1, part, 1), Axes::only(-1));
}

static Expansion expandReal(RealOp op, Emitter &emit) {
  return getPart(emit.tensor(op.getInput()), 0);
}

static Expansion expandImag(ImagOp op, Emitter &emit) {
  return getPart(emit.tensor(op.getInput()), 1);
}

// |a + i b| = big sqrt(1 + (small / big)^2), which squares nothing large. An infinity beats a NaN.
static Expansion expandComplexAbs(ComplexAbsOp op, Emitter &emit) {
  Tensor a = abs(getPart(emit.tensor(op.getInput()), 0));
  Tensor b = abs(getPart(emit.tensor(op.getInput()), 1));
  Tensor big = max(a, b);
  Tensor ratio = min(a, b) / big;
  Tensor scaled = big * sqrt(1 + ratio * ratio);
  Tensor finite = select(equal(big, 0), 0, scaled);
  Tensor isInfinite = equal(a, infinity);
  return select(isInfinite | equal(b, infinity), infinity, finite);
}

void gk::addArithmeticExpanders(ExpanderRegistry &registry) {
  registry.add("formula", expandSquare);
  registry.add("formula", expandReciprocal);
  registry.add("atan", expandAcos);
  registry.add("formula", expandAddN);
  registry.add("formula", expandSquaredDifference);
  registry.add("formula", expandMulAdd);
  registry.add("select", expandClipByNorm);
  registry.add("clamp", expandClip);
  registry.add("broadcast", expandBiasAdd);
  registry.add("compare", expandIsNan);
  registry.add("compare", expandIsInf);
  registry.add("select", expandComplex);
  registry.add("slice", expandReal);
  registry.add("slice", expandImag);
  registry.add("scaled", expandComplexAbs);
  registry.add("atan", expandAsin);
  registry.add("quotient", expandTan);
  registry.add("atan", expandAtan2);
  registry.add("wide", expandWideLogarithm<Log2Op, 2>);
  registry.add("wide", expandWideLogarithm<Log10Op, 10>);
  registry.add("log", expandLogarithm<Log2Op, 2>);
  registry.add("log", expandLogarithm<Log10Op, 10>);
  registry.add("expm1", expandSinh);
  registry.add("exp", expandCosh);
  registry.add("log1p", expandAsinh);
  registry.add("log1p", expandAcosh);
  registry.add("log1p", expandAtanh);
  registry.add("select", expandSign);
  registry.add("rem", expandFloorMod);
}

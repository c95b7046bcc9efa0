// Expanders for the arithmetic composites.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ArithmeticOps.h"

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
}

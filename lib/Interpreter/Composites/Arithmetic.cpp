// The composites of plain arithmetic, on real and complex numbers.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/ArithmeticOps.h"

namespace gk::interpreter {

static void defineComplexParts(Definitions &ops) {
  ops.add([](ComplexOp op, const Frame &in) {
    return map([](double a, double b) { return Complex(a, b); }, in[op.getReal()],
               in[op.getImag()]);
  });
  ops.add([](RealOp op, const Frame &in) {
    return map<Complex>([](Complex z) { return z.real(); }, in[op.getInput()]);
  });
  ops.add([](ImagOp op, const Frame &in) {
    return map<Complex>([](Complex z) { return z.imag(); }, in[op.getInput()]);
  });
  ops.add([](ComplexAbsOp op, const Frame &in) {
    return map<Complex>([](Complex z) { return std::hypot(z.real(), z.imag()); },
                        in[op.getInput()]);
  });
}

static Dense evaluateFloorMod(FloorModOp op, const Frame &in) {
  auto withSignOf = [](auto divisor, auto rest) {
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
  };
  Dense lhs = in[op.getLhs()], rhs = in[op.getRhs()];
  if (lhs.kind() == Kind::Real)
    return map([&](double a, double b) { return withSignOf(b, std::fmod(a, b)); }, lhs, rhs);
  return map<Integer>([&](Integer a, Integer b) { return b == 0 ? 0 : withSignOf(b, a % b); }, lhs,
                      rhs);
}

void defineArithmetic(Definitions &ops) {
  defineComplexParts(ops);
  ops.addFormula<AcosOp>(+[](double x) { return std::acos(x); });
  ops.add([](SquareOp op, const Frame &in) { return in[op.getInput()] * in[op.getInput()]; });
  ops.add([](ReciprocalOp op, const Frame &in) { return 1 / in[op.getInput()]; });
  ops.add([](AddNOp op, const Frame &in) {
    Results terms = in.all(op.getInputs());
    return llvm::accumulate(llvm::drop_begin(terms), terms.front(), std::plus());
  });
  ops.add([](SquaredDifferenceOp op, const Frame &in) {
    Dense difference = in[op.getLhs()] - in[op.getRhs()];
    return difference * difference;
  });
  ops.add([](MulAddOp op, const Frame &in) {
    mlir::Type element = mlir::getElementTypeOrSelf(op.getResult());
    return convert(in[op.getLhs()] * in[op.getRhs()], element) + in[op.getAddend()];
  });
  ops.add([](ClipByNormOp op, const Frame &in) {
    Dense x = in[op.getInput()], isLarge = compare(Comparison::Gt, x, in[op.getThreshold()]);
    return max(select(isLarge, sqrt(x), x), in[op.getFloor()]);
  });
  ops.add([](ClipOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    if (op.getLow())
      x = max(x, in[op.getLow()]);
    return op.getHigh() ? min(x, in[op.getHigh()]) : x;
  });
  ops.add([](BiasAddOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return x + alongAxis(in[op.getBias()], x, op.getAxis());
  });
  ops.add([](IsNanOp op, const Frame &in) {
    return map([](double x) { return std::isnan(x); }, in[op.getInput()]);
  });
  ops.add([](IsInfOp op, const Frame &in) {
    return map([](double x) { return std::isinf(x); }, in[op.getInput()]);
  });
  ops.addFormula<AsinOp>(+[](double x) { return std::asin(x); });
  ops.addFormula<TanOp>(+[](double x) { return std::tan(x); });
  ops.addFormula<SinhOp>(+[](double x) { return std::sinh(x); });
  ops.addFormula<CoshOp>(+[](double x) { return std::cosh(x); });
  ops.addFormula<AsinhOp>(+[](double x) { return std::asinh(x); });
  ops.addFormula<AcoshOp>(+[](double x) { return std::acosh(x); });
  ops.addFormula<Atan2Op>(+[](double y, double x) { return std::atan2(y, x); });
  ops.addFormula<Log2Op>(+[](double x) { return std::log2(x); });
  ops.addFormula<Log10Op>(+[](double x) { return std::log10(x); });
  ops.addFormula<AtanhOp>(+[](double x) { return std::atanh(x); });
  ops.add([](SignOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return select(compare(Comparison::Gt, x, 0), 1, select(compare(Comparison::Lt, x, 0), -1, x));
  });
  ops.add(evaluateFloorMod);
}

} // namespace gk::interpreter

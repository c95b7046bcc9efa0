// Arithmetic and elementary functions in terms of each other, and approximations of some.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "gk/Dialect/ArithmeticOps.h"

#include <numbers>

using namespace gk;

constexpr const char *differsFromPow = "mixes up roots and powers at -0 and -inf";
constexpr const char *growsWithLog = "loses digits where the result is very large or small";

static Expansion expandAddBySub(AddOp op, Emitter &emit) {
  return emit.tensor(op.getLhs()) - -emit.tensor(op.getRhs());
}

// Unlike 0 - x, this turns 0 into -0.
static Expansion expandNegBySub(NegOp op, Emitter &emit) {
  return -0.0 - emit.tensor(op.getInput());
}

static Expansion expandMulByDiv(MulOp op, Emitter &emit) {
  return emit.lastResort(emit.tensor(op.getLhs()) / (1 / emit.tensor(op.getRhs())),
                         "overflows for a denormal factor");
}

static Expansion expandDivByReciprocal(DivOp op, Emitter &emit) {
  Tensor divisor = getUnrepeated(emit.tensor(op.getRhs()));
  Tensor dividend = emit.tensor(op.getLhs());
  if (double size = std::abs(findNumber(divisor).value_or(1));
      size > 0 && size * getLargest(divisor) < 1)
    return emit.decline("the reciprocal of its divisor overflows");
  return dividend * like(dividend, apply<ReciprocalOp>(divisor));
}

// The half keeps a whole quotient from rounding down to the number before it.
static Expansion expandDivByFloats(DivOp op, Emitter &emit) {
  constexpr double largest = 1 << 20;
  Tensor a = emit.tensor(op.getLhs()), b = emit.tensor(op.getRhs());
  if (!a.getElementType().isInteger() || !getRange(a).isWithin({0, largest}) ||
      !getRange(b).isWithin({1, largest}))
    return emit.decline("its operands are not known to be small positive integers");
  mlir::Type f32 = emit.getOpBuilder().getF32Type();
  Tensor dividend = cast(a, f32) + 0.5;
  return emit.narrow(dividend / cast(b, f32));
}

static Expansion expandRemByDiv(RemOp op, Emitter &emit) {
  Tensor a = emit.tensor(op.getLhs()), b = emit.tensor(op.getRhs());
  if (a.getElementType().isInteger()) {
    Tensor rest = a - a / b * b;
    return getRange(b).low > 0 ? rest : select(equal(b, 0), 0, rest);
  }
  Tensor whole = abs(a), part = abs(b);
  Tensor rest = whole - floor(whole / part) * part;
  rest = select(whole < part, whole, rest);
  Tensor opposite = -rest;
  return emit.lastResort(
      select(a < 0, opposite, rest),
      "rounds as coarsely as the dividend, and so may be off by a whole divisor");
}

static Expansion expandAbsByMax(AbsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (isUnsigned(x.getElementType()))
    return x;
  // The sum turns -0 into 0.
  return max(x, -x) + 0;
}

static Expansion expandAbsByParts(AbsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), above = max(x, 0);
  return above + max(0 - x, 0);
}

// Two factors take the smallest number past 1.
static Expansion expandSignByClamp(SignOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return clamp(x * getLargest(x) * getLargest(x), -1, 1);
}

static Expansion expandReciprocalByPow(ReciprocalOp op, Emitter &emit) {
  return pow(emit.tensor(op.getInput()), -1);
}

static Expansion expandReciprocalByRsqrt(ReciprocalOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput()), root = rsqrt(abs(x));
  Tensor magnitude = root * root, opposite = -magnitude;
  return emit.lastResort(emit.narrow(select(x < 0, opposite, magnitude)), "gives +inf for -0");
}

static Expansion expandSqrtByRsqrt(SqrtOp op, Emitter &emit) {
  return emit.narrow(1 / rsqrt(emit.widen(op.getInput())));
}

// The power differs from the root at -0 and -inf.
static Expansion expandSqrtByPow(SqrtOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), root = pow(max(x, -1), 0.5);
  return select(equal(x, 0), x, root);
}

static Expansion expandRootByPlainPow(mlir::Operation *op, Emitter &emit) {
  return emit.lastResort(pow(emit.tensor(op->getOperand(0)), llvm::isa<SqrtOp>(op) ? 0.5 : -0.5),
                         differsFromPow);
}

static Expansion expandSqrtByLog(SqrtOp op, Emitter &emit) {
  return emit.lastResort(emit.narrow(exp(log(emit.widen(op.getInput())) * 0.5)), growsWithLog);
}

/// x^n by squaring, for a positive n.
static Tensor raise(Tensor x, int64_t n) {
  if (n == 1)
    return x;
  Tensor half = raise(x, n / 2), even = half * half;
  return n % 2 == 0 ? even : even * x;
}

// For an exponent that is a small multiple of 1 / 4. A root of -inf is NaN, but its power is that
// of inf, and the sum turns -0 into 0.
template <Form form>
static Expansion expandPowByProducts(PowOp op, Emitter &emit) {
  constexpr double largest = 16;
  Tensor x = emit.widen(op.getLhs());
  double exponent = findNumber(emit.tensor(op.getRhs())).value_or(infinity);
  if (std::abs(exponent) > largest || std::fmod(exponent, 0.25) != 0 ||
      (exponent < 0 && x.getElementType().isInteger()))
    return emit.decline("the exponent is not a small multiple of 1 / 4");
  if (exponent == 0)
    return emit.narrow(emit.fill(1, x.getElementType(), x.getSizes()));
  if (form == Form::Careful && std::fmod(exponent, 1) != 0)
    x = select(equal(x, -infinity), infinity, x + 0);
  while (std::fmod(exponent, 1) != 0) {
    x = sqrt(x);
    exponent *= 2;
  }
  Expansion y = emit.narrow(raise(exponent < 0 ? 1 / x : x, std::llround(std::abs(exponent))));
  return form == Form::Careful ? y : emit.lastResort(y, differsFromPow);
}

// e^(y log |x|), with C's rules for a negative base and for the results that are always 1.
static Expansion expandPowByLog(PowOp op, Emitter &emit) {
  auto [x, y] = promoteOperands<2>(op, emit);
  ElementRange bases = getRange(op.getLhs());
  if (bases.isFinite() && bases.low > 0 && (bases.low > 1 || bases.high < 1))
    return emit.lastResort(emit.narrow(exp(y * log(x))), growsWithLog);
  Tensor size = abs(x), power = exp(y * log(size));
  Tensor isWhole = equal(floor(y), y), half = y * 0.5;
  Tensor isOdd = isWhole & notEqual(floor(half), half);
  Tensor isBelow = x < 0, opposite = -power;
  Tensor hasSign = isBelow | (1 / x < 0);
  power = select(hasSign & isOdd, opposite, power);
  Tensor hasNoRoot = isBelow & (size < infinity);
  power = select(hasNoRoot & ~isWhole, NAN, power);
  Tensor isOne = equal(size, 1);
  isOne = isOne & equal(abs(y), infinity);
  isOne = isOne | equal(x, 1);
  return emit.lastResort(emit.narrow(select(isOne | equal(y, 0), 1, power)), growsWithLog);
}

static Expansion expandExpByPow(ExpOp op, Emitter &emit) {
  return emit.narrow(pow(std::numbers::e, emit.widen(op.getInput())));
}

static Expansion expandExpm1Plainly(Expm1Op op, Emitter &emit) {
  return emit.lastResort(emit.narrow(exp(emit.widen(op.getInput())) - 1), cancels);
}

static Expansion expandLog1pPlainly(Log1pOp op, Emitter &emit) {
  return emit.lastResort(emit.narrow(log(emit.widen(op.getInput()) + 1)), cancels);
}

static Expansion expandErfcByErf(ErfcOp op, Emitter &emit) {
  return emit.lastResort(emit.narrow(1 - erf(emit.widen(op.getInput()))), cancels);
}

static Expansion expandErfByErfc(ErfOp op, Emitter &emit) {
  return emit.lastResort(emit.narrow(1 - erfc(emit.widen(op.getInput()))), cancels);
}

static Expansion expandFloorByCeil(FloorOp op, Emitter &emit) {
  return -ceil(-emit.tensor(op.getInput()));
}

static Expansion expandFloorByRound(FloorOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), nearest = round(x), below = nearest - 1;
  return select(nearest > x, below, nearest);
}

// From `large` on, floats are whole numbers, so adding that rounds to one.
static Expansion expandRoundBySum(RoundOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput()), size = abs(x);
  double large = (ElementRange::ofWholeNumbers(x.getElementType()).high + 1) / 2;
  Tensor whole = size + large - large;
  whole = select(size < large, whole, size);
  Tensor opposite = -whole;
  Tensor notPositive = select(x < 0, opposite, x);
  return emit.narrow(select(x > 0, whole, notPositive));
}

/// The coefficients begin with the constant one.
static Tensor polynomial(Tensor x, llvm::ArrayRef<double> coefficients) {
  Tensor y = x * coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_front().drop_back()))
    y = (y + coefficient) * x;
  return y + coefficients.front();
}

// The coefficients of erf and atan are minimax fits. This polynomial keeps rising past the range of
// its fit, so it needs no clamp.
static Expansion approximateErfByTanh(ErfOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor slope =
      polynomial(x * x, {1.12835795, 0.102934409, -4.99044955e-4, -4.14082091e-4, 3.20977023e-5});
  return emit.approximate(4e-6, emit.narrow(tanh(x * slope)));
}

static Expansion approximateErfByRatio(ErfOp op, Emitter &emit) {
  Tensor x = clamp(emit.widen(op.getInput()), -3.9, 3.9), square = x * x;
  Tensor over = x * polynomial(square, {1.12837903, 0.191942565, 5.29671042e-2, 3.83693845e-3,
                                        2.87457857e-4, 2.05036391e-6});
  Tensor under = polynomial(
      square, {1, 0.503436447, 0.114758827, 1.51093283e-2, 1.18174816e-3, 3.82305335e-5});
  return emit.approximate(5e-7, emit.narrow(over / under));
}

// atan x = 2 atan t, where t = x / (1 + sqrt(1 + x^2)) lies in [-1, 1].
static Expansion approximateAtan(AtanOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  double largest = std::sqrt(getLargest(x)) * 0.99;
  x = clamp(x, -largest, largest);
  Tensor t = x / (1 + sqrt(1 + x * x));
  Tensor slope = polynomial(t * t, {1.99999867, -0.666597212, 0.398931266, -0.278172339,
                                    0.192843262, -0.111823666, 4.37251965e-2, -8.10892638e-3});
  return emit.approximate(1e-6, emit.narrow(t * slope));
}

// Taylor's series gives t = e^(x / 256) - 1, and t (t + 2) then doubles the exponent.
static Expansion approximateExp(ExpOp op, Emitter &emit) {
  constexpr int doublings = 8;
  if (op.getType().getElementType().isF64())
    return emit.decline("it does not span the range of f64");
  Tensor u = clamp(emit.widen(op.getInput()), -32, 96) * (1.0 / (1 << doublings));
  Tensor t = u * polynomial(u, {1, 1 / 2., 1 / 6., 1 / 24., 1 / 120., 1 / 720., 1 / 5040.});
  for (int step = 0; step < doublings; ++step)
    t = t * (t + 2);
  return emit.approximate(3e-5, emit.narrow(t + 1));
}

// With r the n-th root of x, (r - 1 / r) n / 2 is within 0.01 of log x, and right at 0 and inf. The
// rest is log w for a w near 1, which is 2 (w - 1) / (w + 1).
static Expansion approximateLog(LogOp op, Emitter &emit) {
  constexpr int roots = 12;
  Tensor x = emit.widen(op.getInput());
  if (!x.getElementType().isF32())
    return emit.decline("it needs the digits and the range of f32");
  // The sum turns -0 into 0.
  Tensor root = x + 0;
  for (int step = 0; step < roots; ++step)
    root = sqrt(root);
  Tensor rough = (root - 1 / root) * (1 << (roots - 1));
  Tensor half = exp(clamp(rough, -104, 89) * -0.5), w = x * half * half;
  return emit.approximate(1e-6, emit.narrow(rough + (2 - 4 / (w + 1))));
}

// Whole turns are taken off in three parts, of which the first two are so short that their products
// are exact. Taylor's series does the rest.
static Expansion approximateWave(mlir::Operation *op, Emitter &emit) {
  constexpr double turn = 2 * std::numbers::pi, first = 201 / 32.0, second = 127 / 65536.0;
  constexpr double largest = 4e5;
  Tensor x = emit.widen(op->getOperand(0));
  if (x.getElementType().getIntOrFloatBitWidth() < 32)
    return emit.decline("it needs the digits of f32");
  ElementRange angles = getRange(x);
  Tensor turns = round(x * (1 / turn));
  for (double part : {first, second, turn - first - second})
    x = x - turns * part;
  bool isSine = llvm::isa<SinOp>(op);
  llvm::SmallVector<double> terms{1};
  for (int power = isSine ? 3 : 2; power < 18; power += 2)
    terms.push_back(-terms.back() / (power * (power - 1)));
  Tensor even = polynomial(x * x, terms);
  Expansion y = emit.approximate(2e-6, emit.narrow(isSine ? even * x : even));
  return angles.isWithin({-largest, largest, /*mayBeNan=*/true})
             ? y
             : emit.lastResort(y, "is wrong for an angle past 400,000");
}

void gk::addFunctionAlternatives(Alternatives &forms) {
  using enum Form;
  using enum Demands;
  forms.add("subtract-negated", expandAddBySub);
  forms.add("subtract", expandNegBySub);
  forms.add("divide", expandMulByDiv, Floats);
  forms.add("reciprocal", expandDivByReciprocal, Floats);
  forms.add("floats", expandDivByFloats);
  forms.add("divide", expandRemByDiv);
  forms.add("max", expandAbsByMax);
  forms.add("parts", expandAbsByParts, Floats);
  forms.add("clamp", expandSignByClamp, Floats);
  forms.add("pow", expandReciprocalByPow, Floats);
  forms.add("rsqrt", expandReciprocalByRsqrt, Floats);
  forms.add("rsqrt", expandSqrtByRsqrt);
  forms.add("pow", expandSqrtByPow);
  forms.addFor<SqrtOp, RsqrtOp>("plain-pow", expandRootByPlainPow);
  forms.add("log", expandSqrtByLog);
  forms.add("products", expandPowByProducts<Careful>);
  forms.add("plain-products", expandPowByProducts<Plain>, Floats);
  forms.add("log", expandPowByLog, Floats);
  forms.add("pow", expandExpByPow);
  forms.add("exp", expandExpm1Plainly);
  forms.add("log", expandLog1pPlainly);
  forms.add("erf", expandErfcByErf);
  forms.add("erfc", expandErfByErfc);
  forms.add("ceil", expandFloorByCeil);
  forms.add("round", expandFloorByRound);
  forms.add("sum", expandRoundBySum);
  forms.add("tanh", approximateErfByTanh);
  forms.add("ratio", approximateErfByRatio);
  forms.add("polynomial", approximateAtan);
  forms.add("polynomial", approximateExp);
  forms.add("roots", approximateLog);
  forms.addFor<SinOp, CosOp>("polynomial", approximateWave, Floats);
}

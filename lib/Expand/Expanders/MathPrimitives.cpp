// Expanders that build one arithmetic primitive from others, for targets that lack it.
// Each is exact or within a few ULP, and right at NaN, infinities and zeros.

#include "../Views.h"
#include "Expand/Target/Profile.h"
#include "Expanders.h"

using namespace gk;

static bool isFloat(Tensor x) { return llvm::isa<mlir::FloatType>(x.getElementType()); }
static bool isComplex(Tensor x) { return llvm::isa<mlir::ComplexType>(x.getElementType()); }

// For floats 0 - x would turn 0 into 0, not -0.
static Expansion expandNeg(NegOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (isComplex(x))
    return emit.decline("its elements are complex");
  return isFloat(x) ? x * -1 : 0 - x;
}

static Expansion expandSub(SubOp op, Emitter &emit) {
  return emit.tensor(op.getLhs()) + -emit.tensor(op.getRhs());
}

// Both zeros take the subtraction, which gives 0.
static Expansion expandAbs(AbsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor opposite = 0 - x;
  return select(x <= 0, opposite, x);
}

/// `a` where it wins the comparison or is NaN. A NaN in `b` loses no comparison.
static Tensor choose(Comparison wins, Tensor a, Tensor b) {
  Tensor winner = select(compare(wins, a, b), a, b);
  return isFloat(a) ? select(notEqual(a, a), a, winner) : winner;
}

static Expansion expandMax(MaxOp op, Emitter &emit) {
  return choose(Comparison::Gt, emit.tensor(op.getLhs()), emit.tensor(op.getRhs()));
}

static Expansion expandMin(MinOp op, Emitter &emit) {
  return choose(Comparison::Lt, emit.tensor(op.getLhs()), emit.tensor(op.getRhs()));
}

static Expansion expandCeil(CeilOp op, Emitter &emit) {
  return -floor(-emit.tensor(op.getInput()));
}

static Expansion expandNot(NotOp op, Emitter &emit) { return emit.tensor(op.getInput()) ^ -1; }

static Expansion expandRsqrt(RsqrtOp op, Emitter &emit) {
  return emit.narrow(1 / sqrt(emit.widen(op.getInput())));
}

// Kahan's (u - 1) x / log u, with u = exp x: the rounding of u cancels between the two uses.
// From |x| = 1 on, u - 1 loses too little to need it.
static Expansion expandExpm1(Expm1Op op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor u = exp(x);
  Tensor plain = u - 1;
  Tensor corrected = plain * (x / log(u));
  Tensor nearZero = select(equal(u, 1), x, corrected);
  return emit.narrow(select(abs(x) < 1, nearZero, plain));
}

// Kahan's log(u) x / (u - 1), with u = 1 + x. From x = 1 on, log u needs no correction.
static Expansion expandLog1p(Log1pOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor u = 1 + x;
  Tensor plain = log(u);
  Tensor corrected = plain * (x / (u - 1));
  Tensor nearZero = select(equal(u, 1), x, corrected);
  return emit.narrow(select(x < 1, nearZero, plain));
}

// tanh |x| = -t / (t + 2), with t = expm1(-2 |x|), which neither overflows nor cancels.
static Expansion expandTanh(TanhOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Tensor t = expm1(abs(x) * -2);
  Tensor below = t / (t + 2);
  Tensor above = -below;
  Tensor y = select(x < 0, below, above);
  return emit.narrow(select(equal(x, 0), x, y));
}

// (..., M, 1, K) times (..., 1, N, K), summed over K.
static Expansion expandMatMul(MatMulOp op, Emitter &emit) {
  Tensor lhs = insertAxis(emit.widen(op.getLhs()), -2);
  int64_t rank = op.getType().getRank();
  Tensor rhs = insertAxis(swapAxes(emit.widen(op.getRhs()), rank - 2, rank - 1), -3);
  // Broadcasting would let a dynamic size of 1 pass for any other.
  Sizes sizes = lhs.getSizes(), others = rhs.getSizes();
  for (int64_t axis : Axes::allBut({-3, -2}).resolve(lhs))
    sizes[axis] = others[axis] = emit.sameSize(sizes[axis], others[axis]);
  lhs = reshape(lhs, sizes);
  Tensor products = lhs * reshape(rhs, others);
  return emit.narrow(dropAxes(reduceSum(products, Axes::only(-1)), Axes::only(-1)));
}

// Moves the reduced axes to the end and joins them.
static Expansion expandReduceByLastAxis(ReduceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes sizes = x.getSizes();
  llvm::SmallVector<int64_t> order = Axes::allBut(op.getAxes()).resolve(x);
  Sizes rows = pick<Size>(sizes, order);
  rows.push_back(product(pick<Size>(sizes, op.getAxes())));
  llvm::append_range(order, op.getAxes());
  for (int64_t axis : op.getAxes())
    sizes[axis] = 1;
  return reshape(reduce(op.getCombiner(), reshape(transpose(x, order), rows), Axes::only(-1)),
                 sizes);
}

void gk::addMathPrimitiveExpanders(ExpanderRegistry &registry) {
  registry.add("arithmetic", expandNeg);
  registry.add("add-negated", expandSub);
  registry.add("select", expandAbs);
  registry.add("select", expandMax);
  registry.add("select", expandMin);
  registry.add("floor", expandCeil);
  registry.add("xor", expandNot);
  registry.add("sqrt", expandRsqrt);
  registry.add("corrected-exp", expandExpm1);
  registry.add("corrected-log", expandLog1p);
  registry.add("expm1", expandTanh);
  registry.add("multiply-reduce", expandMatMul);
  registry.add(lastAxisExpander, expandReduceByLastAxis);
}

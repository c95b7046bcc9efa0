// f16 and bf16 are widened first, so that each result rounds once.

#include "ScalarRules.h"

#include "Attributes.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/GradientOps.h"
#include "gk/Dialect/ReductionOps.h"

using mlir::Type;

namespace gk::kernel_json {

/// The scalar of that name, in the element type of `x`. Beside integers it must be whole.
static Tensor getScalar(JsonOp &op, llvm::StringRef name, Tensor x,
                        std::optional<double> fallback = {}) {
  Type element = x.getElementType();
  Tensor given = op.getOperand(name);
  if (!given || op.getConstant(given))
    return op.emit.scalar(element.isInteger() && op.has(name) ? Operand(op.getInt(name))
                                                              : Operand(op.getReal(name, fallback)),
                          element);
  if (element.isInteger() && !given.getElementType().isInteger())
    op.refuse("'{0}' is {1}, but must be an integer beside {2}", name, given.getElementType(),
              element);
  return cast(given, element);
}

/// The first `count` operands, which must have one element type, widened.
static llvm::SmallVector<Tensor> widenAlike(JsonOp &op, size_t count) {
  llvm::SmallVector<Tensor> operands = unify(op, llvm::ArrayRef(op.operands).take_front(count));
  Type element = operands.front().getElementType();
  for (Tensor &x : operands) {
    if (x.getElementType() != element)
      op.refuse("element types {0} and {1} differ", element, x.getElementType());
    x = widen(x);
  }
  return operands;
}

/// Rounds a float to the declared type. Any other difference from that is left to be reported.
static Tensor narrow(JsonOp &op, Tensor y) {
  Type declared = op.getElements().front();
  return declared.isFloat() && y.getElementType().isFloat() ? cast(y, declared) : y;
}

Results importScaledSum(JsonOp &op, bool subtracts) {
  llvm::SmallVector<Tensor> x = widenAlike(op, 2);
  Tensor term = op.has("alpha") ? x[1] * getScalar(op, "alpha", x[1]) : x[1];
  return narrow(op, subtracts ? x[0] - term : x[0] + term);
}

Results importMuls(JsonOp &op) {
  // The scalar may raise the type, and the declared result says how far.
  Type declared = op.getElements().front();
  bool isLowered = declared.isInteger() && !op[0].getElementType().isInteger();
  Tensor x = widen(isLowered ? op[0] : cast(op[0], declared));
  return narrow(op, x * getScalar(op, findSpelling(op, {"other", "value"}), x));
}

Results importAddcmul(JsonOp &op) {
  llvm::SmallVector<Tensor> x = widenAlike(op, 4);
  return narrow(op, x[0] + x[3] * (x[1] * x[2]));
}

Results importDivMod(JsonOp &op) {
  enum : uint8_t { Exact, Trunc, Floor };
  int64_t mode =
      getCode(op, findSpelling(op, {"rounding_mode", "mode"}), {"none", "trunc", "floor"}, Exact);
  llvm::SmallVector<Tensor> operands = widenAlike(op, 2);
  if (mode == Exact && operands[0].getElementType().isInteger())
    for (Tensor &operand : operands)
      operand = cast(operand, op.emit.getOpBuilder().getF32Type());
  Tensor x = operands[0], z = operands[1], quotient = x / z;
  Type element = quotient.getElementType();
  if (mode == Exact || (mode == Trunc && element.isInteger()))
    return narrow(op, quotient);
  if (element.isInteger()) {
    Tensor rest = op.createFrom<FloorModOp>(element, operands).front();
    return quotient - cast(notEqual(rest, x % z), element);
  }
  Tensor below = floor(quotient), above = ceil(quotient);
  return narrow(op, mode == Floor ? below : select(quotient < 0, above, below));
}

Results importTypedSum(JsonOp &op, bool takesMean) {
  mlir::OpBuilder &ir = op.emit.getOpBuilder();
  Type own = op[0].getElementType();
  bool grows = own.isSignlessInteger() || own.isUnsignedInteger(8);
  Type element = op.has("dtype") ? op.getElements().front() : (grows ? ir.getI64Type() : own);
  Tensor x = widen(op[0]);
  if (element.isF64())
    x = cast(x, element);
  else if (own.isInteger() && !own.isUnsignedInteger(64))
    x = cast(x, ir.getI64Type());
  if (own.isInteger() && element.isFloat())
    x = cast(x, ir.getF64Type());
  Shape axes = op.getInts(findSpelling(op, {"axis", "axes", "dim"}), {});
  // A scalar has no axis, but may be asked for its first or last.
  if (axes.empty() || (x.getRank() == 0 && (axes == Shape{0} || axes == Shape{-1})))
    axes = Axes::all().resolve(x);
  bool keepsAxes = op.getFlag(findSpelling(op, {"keep_dims", "keepdim"}));
  return cast(takesMean ? op.create<MeanOp>(x.getElementType(), x, axes, keepsAxes).front()
                        : reduceAxes(Combiner::Sum, x, Axes::of(axes), keepsAxes),
              element);
}

Results importFastGeluGrad(JsonOp &op) {
  return op.create<SiluGradOp>(op.getElements(), op[0], widen(op[1]) * fastGeluSlope);
}

Results importSoftplusExt(JsonOp &op) {
  Tensor x = widen(op[0]), beta = getScalar(op, "beta", x, 1), scaled = x * beta;
  Tensor curve = op.createFrom<SoftplusOp>(x.getElementType(), scaled).front() / beta;
  return narrow(op, select(scaled > getScalar(op, "threshold", x, 20), x, curve));
}

Results importHardShrink(JsonOp &op) {
  Tensor x = widen(op[0]), bound = getScalar(op, "lambd", x, 0.5);
  return select(abs(x) <= bound, 0, op[0]);
}

Results importRsqrtGrad(JsonOp &op) {
  llvm::SmallVector<Tensor> operands = widenAlike(op, 2);
  Tensor y = operands[0];
  return narrow(op, operands[1] * -0.5 * y * y * y);
}

Results importClipByNorm(JsonOp &op) {
  Tensor x = widen(op[0]), limit = cast(op[1], x.getElementType());
  Shape axes = op.getInts("axis", {});
  Tensor norm =
      op.create<LpNormOp>(x.getElementType(), x, axes.empty() ? Axes::all().resolve(x) : axes,
                          /*keep_dims=*/true, 2.0)
          .front();
  return narrow(op, x * (limit / max(limit, norm)));
}

Results importRepeatInterleave(JsonOp &op) {
  llvm::StringRef name = findSpelling(op, {"axis", "dim"});
  Tensor x = op.has(name) ? raiseRank(op[0], 1) : reshape(op[0], product(op[0].getSizes()));
  int64_t axis = op.getAxis(name, x.getRank(), 0).value_or(0);
  Sizes repeats = op.getSizes("repeats");
  if (repeats.size() != 1 || (repeats[0].isStatic() && repeats[0].getStatic() < 0))
    return op.refuse("'repeats' must be one integer, of 0 or more");
  // It only spares a device the work of finding the result's size.
  op.ignore({"output_size"});
  Sizes sizes = x.getSizes(), spread = sizes;
  spread.insert(spread.begin() + axis + 1, repeats[0]);
  sizes[axis] = sizes[axis] * repeats[0];
  return reshape(broadcastTo(insertAxis(x, axis + 1), spread), sizes);
}

} // namespace gk::kernel_json

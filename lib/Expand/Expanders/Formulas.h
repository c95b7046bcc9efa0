// Formulas that the expanders of several families share.

#ifndef GK_LIB_EXPAND_EXPANDERS_FORMULAS_H
#define GK_LIB_EXPAND_EXPANDERS_FORMULAS_H

#include "Dialect/Plain.h"
#include "gk/Expand/Registry.h"

#include <array>
#include <limits>

namespace gk {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Some formulas need more ops or types to stay accurate at the ends of their range. Their plain
/// form is a second expander, for targets that lack those.
enum class Form : uint8_t { Careful, Plain };

/// `x` with -inf made finite, so that a gate of 0 gives the limit of `op`, unless it is plain.
Tensor boundBelow(mlir::Operation *op, Tensor x);

/// The type that `op` computes in: the widest of its float operands' types, and f32 at least,
/// unless the target computes in a narrower one.
mlir::Type getComputeType(mlir::Operation *op, Emitter &emit);

/// Whether `x` is of f16, and so overflows from 65504 on. After `widen` or `promote`, that happens
/// only for a target without f32.
inline bool isHalf(Tensor x) { return x.getElementType().isF16(); }

template <typename Op>
auto asLastResort(Expansion (*expand)(Op, Emitter &)) {
  return [=](Op op, Emitter &emit) { return emit.lastResort(expand(op, emit)); };
}

/// For a formula whose steps overflow f16 long before its result does.
template <typename Function>
auto unlessHalf(Function expand) {
  using Op = typename llvm::function_traits<Function>::template arg_t<0>;
  return [=](Op op, Emitter &emit) {
    return getComputeType(op, emit).isF16() ? emit.decline("it would overflow f16")
                                            : expand(op, emit);
  };
}

/// An operand of `op`, cast to that type if it holds floats. A null value gives a null tensor.
Tensor promote(mlir::Operation *op, mlir::Value operand, Emitter &emit);

/// The first `N` operands, promoted. Those that the op lacks are null.
template <size_t N>
std::array<Tensor, N> promoteOperands(mlir::Operation *op, Emitter &emit) {
  std::array<Tensor, N> operands;
  for (auto [tensor, operand] : llvm::zip(operands, op->getOperands()))
    tensor = promote(op, operand, emit);
  return operands;
}

/// An operand as a factor of `multiply`. One of f16 or bf16 stays narrow, as gk.matmul widens it
/// for free.
Tensor getFactor(mlir::Operation *op, mlir::Value operand, Emitter &emit);

/// The matrix product in the type that `op` computes in.
Tensor multiply(mlir::Operation *op, Emitter &emit, Tensor lhs, Tensor rhs);

/// i32 if that counts up to `size`, as it fills vectors twice as well, and else i64.
mlir::Type getCounterType(Builder &builder, Size size);

/// Each element's index along `axis`, in a shape that broadcasts to that of `x`.
Tensor indexAlong(Tensor x, int64_t axis, mlir::Type element);

/// Integers as i64. Unsigned ones too large for that saturate.
Tensor toIndex(Tensor x);

/// Whether an index lies in [0, size).
Tensor isWithin(Tensor index, Size size);

/// `part` broadcast to the shape of `x`, which a plain operator could instead let grow.
Tensor like(Tensor x, Tensor part);

/// `part`, which must have these sizes. Dynamic ones are checked at run time.
Tensor exactly(llvm::ArrayRef<Size> sizes, Tensor part);

/// A vector with a number for each index along `axis` of `x`, in a shape that broadcasts to `x`.
Tensor along(Tensor x, int64_t axis, Tensor vector);

/// The elements of `x` in one axis.
Tensor flatten(Tensor x);

/// Joins the axes in [first, last) into one.
Tensor joinAxes(Tensor x, int64_t first, int64_t last);

/// Turns an axis into several, of these sizes.
Tensor splitAxis(Tensor x, int64_t axis, llvm::ArrayRef<Size> parts);

/// `x` as (all axes before `axis`, `axis`, all axes after it).
Tensor isolateAxis(Tensor x, int64_t axis);

/// Turns an axis into two, the second of size `block`. Zeros fill the last block.
Tensor splitIntoBlocks(Tensor x, int64_t axis, int64_t block);

/// What gk.cumsum and gk.cumprod give.
Tensor accumulate(Combiner combiner, Tensor x, int64_t axis, bool exclusive, bool reverse);

/// Pads one axis with zeros.
Tensor padAxis(Tensor x, int64_t axis, int64_t low, int64_t high);

/// Pads the axes after the first two.
Tensor padSpace(Tensor x, Operand padding, ShapeRef low, ShapeRef high);

/// The sliding windows of (N, C, space...), as (N, C, window..., positions...).
Tensor slide(Tensor x, ShapeRef window, ShapeRef strides, ShapeRef dilations);

/// min(max(x, low), high).
Tensor clamp(Tensor x, Operand low, Operand high);

/// The largest finite number of the type of `x`.
double getLargest(Tensor x);

/// Where `x` holds `extremum`, its maximum or minimum. That is NaN if `x` has one.
Tensor holds(Tensor x, Tensor extremum);

struct Extremum {
  Tensor index, value;
};
/// What gk.arg_reduce gives with `keep_dims`. The index has the axis's counter type.
Extremum findExtremum(Tensor x, Combiner combiner, int64_t axis, bool last);

/// sum(|x|^p)^(1 / p).
Tensor lpNorm(Tensor x, const Axes &axes, double p, Form form);

/// The sum of `weights` in [0, 1], the largest of which is 1, and its logarithm.
struct Total {
  Tensor sum, logarithm;
};
Total addWeights(Tensor weights, const Axes &axes, Form form);

/// `reduceMean`, whose sum does not overflow in f16.
Tensor average(Tensor x, const Axes &axes);

/// x - mean, and the mean and the variance, which keep their axes.
struct Moments {
  Tensor centred, mean, variance;
};
Moments getMoments(Tensor x, const Axes &axes);

/// A step of a moving average: beta old + rest sample.
Tensor blend(Tensor beta, Tensor old, Tensor rest, Tensor sample);

/// The remainder with the sign of the divisor.
Tensor floorMod(Tensor x, Tensor divisor);

Tensor sigmoid(Tensor x);

/// log(1 + e^-|x|), by which softplus(x) exceeds max(x, 0).
Tensor softplusExcess(Tensor x);

/// gk.gelu's approximation is x sigmoid(x (geluLinear + geluCubic x^2)).
constexpr double geluLinear = 1.5957691216057308; // 2 sqrt(2 / pi)
constexpr double geluCubic = geluLinear * 0.044715;

/// The probability that a standard normal variable lies below `x`.
Tensor normalCdf(Tensor x);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_FORMULAS_H

// A vector value with operators, so that emitting code reads like writing its formula.

#ifndef GK_LIB_CODEGEN_MATH_VEC_H
#define GK_LIB_CODEGEN_MATH_VEC_H

#include "Nest/Machine.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <concepts>
#include <limits>
#include <variant>

namespace gk::vec {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// A 1-D vector of f32, f64 or signless integers, and the place where ops on it are emitted.
struct Vec {
  mlir::Value value;
  mlir::OpBuilder *builder;
  mlir::Location loc;
  const Machine *machine;

  mlir::VectorType type() const { return llvm::cast<mlir::VectorType>(value.getType()); }
  int64_t lanes() const { return type().getNumElements(); }
  unsigned width() const { return type().getElementTypeBitWidth(); }
  bool isFloat() const { return llvm::isa<mlir::FloatType>(type().getElementType()); }

  /// Chooses by the float type.
  template <typename T>
  T pick(T forF32, T forF64) const {
    return width() == 32 ? forF32 : forF64;
  }
  int mantissaBits() const { return pick(23, 52); }
  int exponentBias() const { return pick(127, 1023); }

  Vec with(mlir::Value other) const { return {other, builder, loc, machine}; }
  template <typename Op, typename... Args>
  Vec emit(Args... args) const {
    return with(Op::create(*builder, loc, args...));
  }
  /// Emits a cast to as many lanes of `element`.
  template <typename Op>
  Vec castTo(mlir::Type element) const {
    return emit<Op>(mlir::Type(type().clone(element)), value);
  }
};

/// A vector, or a number that takes the type of the vector it meets.
class Operand {
public:
  Operand(const Vec &vector) : content(vector) {}
  Operand(double number) : content(number) {}
  Operand(std::integral auto number) : content(static_cast<int64_t>(number)) {}

  const Vec *vector() const { return std::get_if<Vec>(&content); }
  Vec like(const Vec &model) const;

private:
  std::variant<Vec, double, int64_t> content;
};

/// `number` in every lane of the type of `model`.
inline Vec splat(const Vec &model, const Operand &number) { return number.like(model); }

// Floats round as IEEE 754 says. Integers wrap, and count as signed.
Vec operator+(const Operand &a, const Operand &b);
Vec operator-(const Operand &a, const Operand &b);
Vec operator*(const Operand &a, const Operand &b);
Vec operator/(const Operand &a, const Operand &b);
Vec operator-(const Vec &x);
Vec operator&(const Operand &a, const Operand &b);
Vec operator|(const Operand &a, const Operand &b);
Vec operator^(const Operand &a, const Operand &b);
Vec operator~(const Vec &x);
Vec operator<<(const Vec &x, const Operand &count);
Vec operator>>(const Vec &x, const Operand &count);
Vec shiftRightUnsigned(const Vec &x, const Operand &count);

// Only `!=` holds of NaN.
Vec operator==(const Vec &a, const Operand &b);
Vec operator!=(const Vec &a, const Operand &b);
Vec operator<(const Vec &a, const Operand &b);
Vec operator<=(const Vec &a, const Operand &b);
Vec operator>(const Vec &a, const Operand &b);
Vec operator>=(const Vec &a, const Operand &b);
Vec lessUnsigned(const Vec &a, const Operand &b);
Vec isNan(const Vec &x);
Vec select(const Vec &mask, const Operand &onTrue, const Operand &onFalse);
/// A scalar i1.
mlir::Value anyLane(const Vec &mask);

/// a * b + c, rounded once where the machine has FMA.
Vec mulAdd(const Vec &a, const Operand &b, const Operand &c);
/// a * b - product, exactly, where `product` is a * b rounded.
Vec productError(const Vec &a, const Vec &b, const Vec &product);
Vec abs(const Vec &x);
Vec sqrt(const Vec &x);
Vec roundEven(const Vec &x);
Vec copySign(const Vec &magnitude, const Vec &sign);
/// One instruction each. A NaN in `x` stays; `bound` must not be NaN.
Vec atLeast(const Vec &x, const Operand &bound);
Vec atMost(const Vec &x, const Operand &bound);

/// Adding this to a much smaller float rounds it to an integer, found in the sum's low bits.
double roundingShift(const Vec &model);

/// Reinterpret the bits.
Vec bits(const Vec &x);
Vec fromBits(const Vec &x);
/// Convert to another width of the same kind.
Vec resizeFloat(const Vec &x, unsigned width);
Vec resizeInteger(const Vec &x, unsigned width, bool isUnsigned = false);
/// Convert between the kinds. A float must be in the integer's range.
Vec toFloat(const Vec &x, unsigned width, bool isUnsigned = false);
Vec toInteger(const Vec &x, unsigned width, bool isUnsigned = false);

using Vecs = llvm::SmallVector<Vec, 4>;

/// Repeats `step` on `state` while `proceed`, which gives a scalar i1, holds.
Vecs loop(const Vecs &state, llvm::function_ref<mlir::Value(const Vecs &)> proceed,
          llvm::function_ref<Vecs(const Vecs &)> step);

/// `usual`, but `rare()` in the lanes of `mask`. That runs only if there are any.
Vecs patchLanes(const Vec &mask, const Vecs &usual, llvm::function_ref<Vecs()> rare);

/// Applies `compute` to one whole register of each input at a time, as intrinsics need.
Vec perRegister(const Vecs &inputs, llvm::function_ref<Vec(const Vecs &)> compute);

/// `x`, in a form that LLVM does not merge with its uses.
Vec opaque(const Vec &x);

} // namespace gk::vec

#endif // GK_LIB_CODEGEN_MATH_VEC_H

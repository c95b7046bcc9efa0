// The interpreter's tensor, with the few NumPy-like operations that every definition is written in.

#ifndef GK_LIB_INTERPRETER_DENSE_H
#define GK_LIB_INTERPRETER_DENSE_H

#include "gk/Dialect/Dialect.h"
#include "gk/Runtime/Array.h"

#include "llvm/Support/FormatVariadic.h"

#include <complex>
#include <memory>

namespace gk::interpreter {

using Ints = llvm::SmallVector<int64_t, 6>;
using IntsRef = llvm::ArrayRef<int64_t>;

/// Wide enough for every i64 and every ui64.
using Integer = __int128;
using Complex = std::complex<double>;

/// Why an op cannot be evaluated. `interpret` turns it into a diagnostic, so none escapes.
struct Refusal : RuntimeError {
  template <typename... Args>
  explicit Refusal(const char *format, const Args &...args)
      : RuntimeError(llvm::formatv(format, args...).str()) {}
};

/// The common value of two sizes, which must be equal.
int64_t sameSize(int64_t lhs, int64_t rhs);
int64_t broadcastSize(int64_t lhs, int64_t rhs);
Ints broadcastShape(IntsRef lhs, IntsRef rhs);
/// The product of sizes. It refuses negative ones, and a product that no memory could hold.
int64_t countOf(IntsRef sizes);
/// How many windows fit along an axis.
int64_t countWindows(int64_t length, int64_t size, int64_t stride, int64_t dilation);
/// A shape as messages show it: "(4, 8)".
std::string describe(IntsRef shape);

/// What a `Dense` holds. Mixed operands are promoted to the later kind.
enum class Kind : uint8_t { Integer, Real, Complex };

/// Row-major elements, which copies share: only the maker of a `Dense` writes to it.
class Dense {
public:
  Dense() = default;
  /// Zeros.
  Dense(Kind kind, IntsRef shape);
  Dense(double real) : Dense(Kind::Real, {}) { *data<double>() = real; }
  Dense(const llvm::APFloat &real) : Dense(real.convertToDouble()) {}
  template <std::integral T>
  Dense(T integer) : Dense(Kind::Integer, {}) {
    *data<Integer>() = integer;
  }

  explicit operator bool() const { return static_cast<bool>(storage); }
  Kind kind() const { return elementKind; }
  IntsRef shape() const { return sizes; }
  int64_t rank() const { return std::ssize(sizes); }
  int64_t count() const { return elementCount; }
  /// An axis in [0, rank), given one that may count from the end.
  int64_t axis(int64_t named) const { return named < 0 ? named + rank() : named; }
  int64_t size(int64_t named) const { return sizes[axis(named)]; }
  /// The shape with one size changed.
  Ints shapeWith(int64_t named, int64_t size) const;
  Ints strides() const;

  template <typename T>
  T *data() const {
    return static_cast<T *>(storage.get());
  }
  /// Calls `function` with a pointer to the elements, of whichever type they have.
  template <typename Function>
  void visit(Function function) const {
    if (elementKind == Kind::Integer)
      function(data<Integer>());
    else if (elementKind == Kind::Real)
      function(data<double>());
    else
      function(data<Complex>());
  }

  Dense reshape(IntsRef shape) const;

private:
  Kind elementKind = Kind::Real;
  Ints sizes;
  int64_t elementCount = 0;
  std::shared_ptr<void> storage;
};

template <typename T>
constexpr Kind kindOf = std::is_same_v<T, double>    ? Kind::Real
                        : std::is_same_v<T, Complex> ? Kind::Complex
                                                     : Kind::Integer;

// An element at a row-major offset, as messages show it: "[0, 3]" and "1.5".
std::string describePlace(const Dense &x, int64_t offset);
std::string describeElement(const Dense &x, int64_t offset);

// Moving elements. Negative axes count from the end.
void forEachIndex(IntsRef shape, llvm::function_ref<void(IntsRef index)> function);
/// Each element is the one of `x` at the row-major offset that `offsetOf` gives, or 0 for -1.
Dense pick(const Dense &x, IntsRef shape, llvm::function_ref<int64_t(IntsRef index)> offsetOf);
Dense strided(const Dense &x, IntsRef shape, IntsRef strides, int64_t first = 0);
Dense broadcastTo(const Dense &x, IntsRef shape);
Dense transpose(const Dense &x, IntsRef permutation);
Dense swapAxes(const Dense &x, int64_t first, int64_t second);
/// Inserts an axis of size 1, at a place in [-rank - 1, rank].
Dense insertAxis(const Dense &x, int64_t axis);
/// Removes axes, which must have size 1.
Dense dropAxes(const Dense &x, IntsRef axes);
Dense slice(const Dense &x, int64_t axis, int64_t start, int64_t size, int64_t step = 1);
Dense concat(llvm::ArrayRef<Dense> parts, int64_t axis);
Dense tile(const Dense &x, IntsRef repeats);
Dense pad(Dense x, const Dense &padding, IntsRef low, IntsRef high);
/// An index out of range gives 0.
Dense gather(const Dense &x, const Dense &indices, int64_t axis);
/// Overwrites `x[index]`, which only the maker of `x` may do.
void setRow(const Dense &x, int64_t index, const Dense &row);
/// Each element's index along `axis`.
Dense iota(IntsRef shape, int64_t axis);
/// The elements of an integer tensor, saturated to 64 bits.
Ints toInts(const Dense &x);

// Arithmetic. Operands broadcast as in NumPy, and truth is an integer 0 or 1.
Dense promote(const Dense &x, Kind kind);
Dense operator+(const Dense &lhs, const Dense &rhs);
Dense operator-(const Dense &lhs, const Dense &rhs);
Dense operator*(const Dense &lhs, const Dense &rhs);
/// A quotient of integers rounds toward zero, and is 0 when the divisor is.
Dense operator/(const Dense &lhs, const Dense &rhs);
Dense operator-(const Dense &x);
Dense compare(Comparison predicate, const Dense &lhs, const Dense &rhs);
Dense select(const Dense &condition, const Dense &onTrue, const Dense &onFalse);
/// Both give NaN if either operand is.
Dense max(const Dense &lhs, const Dense &rhs);
Dense min(const Dense &lhs, const Dense &rhs);
Dense combine(Combiner combiner, const Dense &lhs, const Dense &rhs);
Dense sqrt(const Dense &x);
Dense exp(const Dense &x);
Dense log(const Dense &x);

// Reductions keep their axes, with size 1. The extreme of no integers lies past every type.
Dense reduce(Combiner combiner, const Dense &x, IntsRef axes);
Dense sum(const Dense &x, IntsRef axes);
Dense mean(const Dense &x, IntsRef axes);
int64_t countAlong(const Dense &x, IntsRef axes);
Dense scan(Combiner combiner, const Dense &x, int64_t axis);
/// Row `rows[i]` of `x`, if there is one, combines with row i of `updates` or is replaced by it.
Dense scatter(std::optional<Combiner> combiner, const Dense &x, IntsRef rows, const Dense &updates);
/// Batch axes broadcast.
Dense matmul(const Dense &lhs, const Dense &rhs);
/// (N, C, space...) by (O, C / groups, window...), with no padding.
Dense convolve(const Dense &x, const Dense &filter, IntsRef steps, IntsRef gaps, int64_t groups);
/// The axes from `first` up to but not including `last`.
Ints axesBetween(int64_t first, int64_t last);
Ints allAxesBut(const Dense &x, IntsRef kept);

/// Applies `function` to corresponding elements of the operands, which are promoted to `T`.
template <typename T = double, typename Function, typename... Operands>
Dense map(Function function, const Operands &...operands) {
  Ints shape;
  ((shape = broadcastShape(shape, Dense(operands).shape())), ...);
  auto apply = [&](const auto &...aligned) {
    using Result = decltype(function(*aligned.template data<T>()...));
    using Stored = std::conditional_t<kindOf<Result> == Kind::Integer, Integer, Result>;
    Dense result(kindOf<Result>, shape);
    for (int64_t i = 0; i < result.count(); ++i)
      result.data<Stored>()[i] = function(aligned.template data<T>()[i]...);
    return result;
  };
  return apply(broadcastTo(promote(operands, kindOf<T>), shape)...);
}

/// The product modulo 2^128, which every integer type's own modulus divides.
inline Integer multiply(Integer lhs, Integer rhs) {
  return static_cast<Integer>(static_cast<__uint128_t>(lhs) * static_cast<__uint128_t>(rhs));
}
inline Integer add(Integer lhs, Integer rhs) {
  return static_cast<Integer>(static_cast<__uint128_t>(lhs) + static_cast<__uint128_t>(rhs));
}

} // namespace gk::interpreter

#endif // GK_LIB_INTERPRETER_DENSE_H

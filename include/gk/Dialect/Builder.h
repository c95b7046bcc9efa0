// The formula builder: tensors with operators, so that an expander reads like its formula.

#ifndef GK_DIALECT_BUILDER_H
#define GK_DIALECT_BUILDER_H

#include "gk/Dialect/Ops.h"
#include "gk/Dialect/Shapes.h"

#include <concepts>
#include <optional>

namespace gk {

class Builder;

/// The size of an axis: a number, or an `index` value.
class Size {
public:
  Size(int64_t constant) : constant(constant) {}
  Size(Builder &builder, mlir::Value value);

  bool isStatic() const { return !value; }
  /// The number, or `ShapedType::kDynamic`.
  int64_t getStatic() const { return constant; }
  /// The value of a dynamic size.
  mlir::Value getValue() const { return value; }
  Builder *getBuilder() const { return builder; }
  /// Whether the two are equal whatever the arguments.
  bool isKnownToEqual(Size other) const;

private:
  Builder *builder = nullptr;
  mlir::Value value;
  int64_t constant = mlir::ShapedType::kDynamic;
};
using Sizes = llvm::SmallVector<Size, 6>;

Size operator+(Size lhs, Size rhs);
Size operator-(Size lhs, Size rhs);
Size operator*(Size lhs, Size rhs);
/// Rounds toward zero, and gives 0 for a divisor of 0.
Size operator/(Size lhs, Size rhs);
Size max(Size lhs, Size rhs);
Size min(Size lhs, Size rhs);
/// `lhs predicate rhs ? onTrue : onFalse`.
Size selectSize(Comparison predicate, Size lhs, Size rhs, Size onTrue, Size onFalse);
Size product(llvm::ArrayRef<Size> sizes);

/// A ranked tensor value, and the builder that formulas on it emit into.
class Tensor {
public:
  Tensor() = default;
  Tensor(Builder &builder, mlir::Value value) : builder(&builder), value(value) {}

  explicit operator bool() const { return static_cast<bool>(value); }
  mlir::Value getValue() const { return value; }
  Builder &getBuilder() const { return *builder; }
  mlir::RankedTensorType getType() const { return tensorType(value); }
  mlir::Type getElementType() const { return getType().getElementType(); }
  ShapeRef getShape() const { return getType().getShape(); }
  int64_t getRank() const { return getType().getRank(); }
  /// A negative axis counts from the end.
  Size getSize(int64_t axis) const;
  Sizes getSizes() const;

private:
  Builder *builder = nullptr;
  mlir::Value value;
};

/// A tensor, or a number that adopts the element type of the tensor that it meets.
class Operand {
public:
  Operand(Tensor tensor) : tensor(tensor) {}
  Operand(double real) : real(real) {}
  Operand(const llvm::APFloat &real) : real(real.convertToDouble()) {}
  template <std::integral Integer>
  Operand(Integer integer) : integer(static_cast<int64_t>(integer)) {}

private:
  friend class Builder;
  friend Builder &getBuilderOf(const Operand &lhs, const Operand &rhs);
  Tensor tensor;
  double real = 0;
  std::optional<int64_t> integer;
};

/// A set of axes, named before the rank is known. Negative axes count from the end.
class Axes {
public:
  static Axes only(int64_t axis) { return of(axis); }
  static Axes of(llvm::ArrayRef<int64_t> axes) { return {Kind::Listed, axes}; }
  static Axes allBut(llvm::ArrayRef<int64_t> axes) { return {Kind::Unlisted, axes}; }
  static Axes all() { return allBut({}); }
  /// `axis` and those after it; none if `axis` is the rank.
  static Axes startingAt(int64_t axis) { return {Kind::From, axis}; }
  static Axes before(int64_t axis) { return {Kind::Before, axis}; }

  /// The axes of `tensor`, ascending.
  llvm::SmallVector<int64_t> resolve(Tensor tensor) const;

private:
  enum class Kind : uint8_t { Listed, Unlisted, From, Before };
  Axes(Kind kind, llvm::ArrayRef<int64_t> axes) : kind(kind), axes(axes) {}

  Kind kind;
  llvm::SmallVector<int64_t> axes;
};

/// Emits primitives at an insertion point, inserting the broadcasts that they need.
///
/// A formula that makes no sense, such as a sum of shapes that do not broadcast, sets the error and
/// yields a placeholder, so that formulas need no checks. The caller then discards what was built.
/// Element types that an op does not take are left to its verifier.
class Builder {
public:
  /// `origin` is the op that a failed run-time size check names.
  Builder(const mlir::OpBuilder &ir, mlir::Location location, llvm::StringRef origin = {})
      : ir(ir), location(location), origin(origin) {}
  Builder(const Builder &) = delete;
  Builder &operator=(const Builder &) = delete;

  mlir::OpBuilder &getOpBuilder() { return ir; }
  mlir::Location getLoc() const { return location; }
  /// The first mistake, or empty.
  llvm::StringRef getError() const { return error; }
  void fail(const llvm::Twine &message);
  /// The inferred value, or else nothing, with the error set.
  template <typename T>
  std::optional<T> check(llvm::Expected<T> inferred) {
    if (inferred)
      return std::move(*inferred);
    fail(llvm::toString(inferred.takeError()));
    return std::nullopt;
  }

  /// `value` as a tensor. A null value gives a null tensor.
  Tensor tensor(mlir::Value value) { return {*this, value}; }
  /// The same, with f16 and bf16 lifted to f32.
  Tensor widen(mlir::Value value);

  Tensor constant(mlir::ElementsAttr value);
  /// A tensor of rank 0. A number converts as `gk.cast` does.
  Tensor scalar(Operand value, mlir::Type element);
  Tensor fill(Operand value, mlir::Type element, llvm::ArrayRef<Size> sizes);
  Tensor iota(mlir::Type element, llvm::ArrayRef<Size> sizes, int64_t axis);
  /// A size as a tensor of rank 0.
  Tensor fromSize(Size size, mlir::Type element);

  /// The common value of two sizes, which must be equal.
  Size sameSize(Size lhs, Size rhs);
  Size broadcastSize(Size lhs, Size rhs);
  mlir::Value materialize(Size size);

  /// The operands in their common shape. Numbers take the type of the last tensor.
  llvm::SmallVector<Tensor, 3> broadcast(llvm::ArrayRef<Operand> operands);

  /// Creates any op with one result, a composite too.
  template <typename Op, typename... Args>
  Tensor create(Args &&...args) {
    return tensor(Op::create(ir, location, std::forward<Args>(args)...)->getResult(0));
  }

private:
  mlir::StringAttr getOriginAttr();

  mlir::OpBuilder ir;
  mlir::Location location;
  std::string origin, error;
};

// Elementwise formulas. Operands broadcast as in NumPy, and have one element type.
Tensor operator+(Operand lhs, Operand rhs);
Tensor operator-(Operand lhs, Operand rhs);
Tensor operator*(Operand lhs, Operand rhs);
Tensor operator/(Operand lhs, Operand rhs);
Tensor operator%(Operand lhs, Operand rhs);
Tensor operator&(Operand lhs, Operand rhs);
Tensor operator|(Operand lhs, Operand rhs);
Tensor operator^(Operand lhs, Operand rhs);
Tensor operator<<(Tensor lhs, Operand rhs);
Tensor operator>>(Tensor lhs, Operand rhs);
Tensor operator<(Operand lhs, Operand rhs);
Tensor operator<=(Operand lhs, Operand rhs);
Tensor operator>(Operand lhs, Operand rhs);
Tensor operator>=(Operand lhs, Operand rhs);
Tensor equal(Operand lhs, Operand rhs);
Tensor notEqual(Operand lhs, Operand rhs);
Tensor compare(Comparison predicate, Operand lhs, Operand rhs);
/// At least one of the two choices is a tensor.
Tensor select(Tensor condition, Operand onTrue, Operand onFalse);
Tensor cast(Tensor x, mlir::Type element);
Tensor operator-(Tensor x);
Tensor operator~(Tensor x);

// Each other op of ElementwiseOps.td has a function of its name: abs(x), exp(x), max(x, y)...
#define GK_DECLARE_Unary(name) Tensor name(Tensor x);
#define GK_DECLARE_Binary(name) Tensor name(Operand lhs, Operand rhs);
#define GK_FUNCTION(Arity, name, Op) GK_DECLARE_##Arity(name)
#include "gk/Dialect/ElementwiseFunctions.h.inc"
#undef GK_FUNCTION
#undef GK_DECLARE_Binary
#undef GK_DECLARE_Unary

// Reductions keep their axes, with size 1.
Tensor reduce(Combiner combiner, Tensor x, const Axes &axes);
Tensor reduceSum(Tensor x, const Axes &axes);
Tensor reduceMax(Tensor x, const Axes &axes);
Tensor reduceMin(Tensor x, const Axes &axes);
Tensor reduceMean(Tensor x, const Axes &axes);
/// How many elements of `x` a reduction over `axes` combines.
Size countAlong(Tensor x, const Axes &axes);
Tensor scan(Combiner combiner, Tensor x, int64_t axis);
/// Batch axes broadcast. The result has the operands' element type unless one is given.
Tensor matmul(Tensor lhs, Tensor rhs, mlir::Type element = {});

// Views and indexing. Each returns `x` itself when it would change nothing.
Tensor reshape(Tensor x, llvm::ArrayRef<Size> sizes);
/// Removes axes, which have size 1.
Tensor dropAxes(Tensor x, const Axes &axes);
/// Inserts an axis of size 1, at a place in [-rank - 1, rank].
Tensor insertAxis(Tensor x, int64_t axis);
Tensor broadcastTo(Tensor x, llvm::ArrayRef<Size> sizes);
Tensor transpose(Tensor x, llvm::ArrayRef<int64_t> permutation);
Tensor swapAxes(Tensor x, int64_t first, int64_t second);
Tensor slice(Tensor x, llvm::ArrayRef<Size> starts, llvm::ArrayRef<Size> sizes,
             llvm::ArrayRef<int64_t> steps);
Tensor sliceAxis(Tensor x, int64_t axis, Size start, Size size, int64_t step = 1);
Tensor tile(Tensor x, llvm::ArrayRef<Size> repeats);
Tensor windows(Tensor x, int64_t axis, int64_t size, int64_t stride, int64_t dilation);
Tensor concat(llvm::ArrayRef<Tensor> parts, int64_t axis);
Tensor pad(Tensor x, Operand padding, ShapeRef low, ShapeRef high);
Tensor gather(Tensor x, Tensor indices, int64_t axis);
Tensor scatter(std::optional<Combiner> combiner, Tensor x, Tensor indices, Tensor updates);
/// `indices`, after a `gk.check_index` unless none of them can fail it.
Tensor checkIndex(Tensor indices, llvm::ArrayRef<Size> sizes, bool fromEnd,
                  std::optional<int64_t> ignore, llvm::StringRef origin);
Tensor asReal(Tensor x);
Tensor asComplex(Tensor x);
/// Element `position` of a small integer tensor.
Size readSize(Tensor x, int64_t position);

} // namespace gk

#endif // GK_DIALECT_BUILDER_H

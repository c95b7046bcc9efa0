// What a primitive's one shape rule is written in. The rule's outcome is plain data, which each
// user reads with its own kind of size: numbers, `index` values or polynomials.

#ifndef GK_LIB_DIALECT_SIZERULE_H
#define GK_LIB_DIALECT_SIZERULE_H

#include "OpSupport.h"

#include <vector>

namespace gk {

/// A size in terms of an op's operands. Arithmetic on numbers folds, and saturates.
struct SizeFormula {
  enum class Kind : uint8_t {
    Number,  ///< `number`, which is `ShapedType::kDynamic` for a size that has no source.
    Axis,    ///< The dynamic axis `number` of the tensor `value`.
    Index,   ///< The `index` value `value`.
    Sum,     ///< Of `operands`.
    Product, ///< Of `operands`.
    Blocks,  ///< How many blocks of `number` cover operands[0], which may be negative.
  };

  SizeFormula(int64_t number) : number(number) {}
  SizeFormula(Kind kind, int64_t number, mlir::Value value = {})
      : kind(kind), number(number), value(value) {}

  /// The number, or `ShapedType::kDynamic`.
  int64_t getStatic() const { return kind == Kind::Number ? number : mlir::ShapedType::kDynamic; }
  bool isStatic() const { return mlir::ShapedType::isStatic(getStatic()); }

  Kind kind = Kind::Number;
  int64_t number;
  mlir::Value value;
  std::vector<SizeFormula> operands;
};
using SizeFormulas = llvm::SmallVector<SizeFormula, 4>;

SizeFormula operator+(SizeFormula lhs, SizeFormula rhs);
SizeFormula operator*(SizeFormula lhs, SizeFormula rhs);
/// How many windows of `size` fit into `length`.
SizeFormula countWindows(SizeFormula length, SizeFormula size, int64_t stride, int64_t dilation);
SizeFormula countElements(const SizeFormulas &shape);

SizeFormulas sizesOf(mlir::Value tensor);
inline SizeFormulas sizesOf(ShapeRef shape) { return {shape.begin(), shape.end()}; }
Shape staticShape(const SizeFormulas &sizes);
/// As messages show it: "(4, ?, 8)".
inline std::string formatSizes(const SizeFormulas &sizes) {
  return formatShape(staticShape(sizes));
}

/// Something that the types leave open, and so must be checked when the sizes are known.
struct SizeRequirement {
  enum class Kind : uint8_t {
    Equal,       ///< sizes[0] == sizes[1]
    BroadcastTo, ///< They are equal, or the first is 1.
    NonNegative, ///< sizes[0] >= 0
    Within,      ///< An axis of sizes[0] has sizes[1] elements from sizes[2] in steps of sizes[3].
    Countable,   ///< The product of all the sizes does not overflow.
  };
  Kind kind;
  SizeFormulas sizes;
  llvm::StringRef complaint;
};

/// Collects what an op's `inferSizes` states. A requirement returns false if the static sizes break
/// it, which leaves the rule to say so in its own words.
class SizeRule {
public:
  /// Applies the rule of `op`, if it has one.
  static std::optional<SizeRule> of(mlir::Operation *op);

  /// The first mistake in the op, or empty. After one, nothing else has a meaning.
  llvm::StringRef getMistake() const { return mistake; }
  const SizeFormulas &getResult() const { return result; }
  /// What a type can say of the result, or the mistake.
  llvm::Expected<Shape> getStaticResult();
  llvm::ArrayRef<SizeRequirement> getRequirements() const { return requirements; }

  /// The result's sizes, where it has no more elements than an operand.
  void give(SizeFormulas sizes) { result = std::move(sizes); }
  /// The result's sizes, where their product may overflow.
  void giveNew(SizeFormulas sizes);
  /// Gives the shape of the result's type, with one of `sizes` for each `?`. False after a mistake.
  bool giveDeclared(mlir::Value result, mlir::ValueRange sizes);

  template <typename... Args>
  void fail(const char *format, const Args &...args) {
    check(gk::mistake(format, args...));
  }
  /// False if there is a mistake, this one or an earlier one.
  bool check(llvm::Error error);
  explicit operator bool() const { return mistake.empty(); }

  /// The attribute `name`, with the next of `values` for each `?`.
  SizeFormulas fillIn(llvm::StringRef name, ShapeRef list, mlir::ValueRange values);

  /// The two are equal. `size` becomes the static one, if there is one.
  bool unify(SizeFormula &size, const SizeFormula &other, llvm::StringRef complaint = unequalSizes);
  /// The shapes align at the right. This one words its own mistake.
  void broadcasts(const SizeFormulas &input, const SizeFormulas &target);
  bool isNonNegative(const SizeFormula &size);
  bool isWithin(const SizeFormula &size, const SizeFormula &count, const SizeFormula &start,
                int64_t step);
  /// The verifier checks the static ones, in the result's shape.
  void isCountable(const SizeFormulas &sizes);

  static constexpr llvm::StringLiteral unequalSizes = "sizes that must be equal differ";
  static constexpr llvm::StringLiteral negativeSize = "a size is below the least allowed";

private:
  void require(SizeRequirement::Kind kind, SizeFormulas sizes, llvm::StringRef complaint);

  std::string mistake;
  SizeFormulas result;
  llvm::SmallVector<SizeRequirement, 0> requirements;
};

} // namespace gk

#endif // GK_LIB_DIALECT_SIZERULE_H

// One element of a tensor as a formula, in which views, casts and composites have vanished.

#ifndef GK_LIB_EXPAND_RECOGNIZE_TERMS_H
#define GK_LIB_EXPAND_RECOGNIZE_TERMS_H

#include "Constants.h"
#include "Digits.h"

namespace gk::recognition {

/// What is known of the values of one block, and of its drafts.
struct Knowledge {
  Knowledge(const ExpanderRegistry &registry, mlir::Block *block)
      : block(block), unfolder(registry), sizes(unfolder, block), constants(unfolder, sizes) {}

  mlir::Block *block;
  Unfolder unfolder;
  SizeTable sizes;
  Constants constants;
  /// For a value that spells a composite in an unusual way, the composite's result.
  llvm::DenseMap<mlir::Value, mlir::Value> synonyms;
  /// For each such composite, the ops that spell it.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *>> spellings;
};

/// An element of a tensor. A dynamic axis may have size 1 in place of that of its digits.
struct Access {
  mlir::Value value;
  Index index;
};

struct Term;

/// An operand of a term.
struct Edge {
  /// As the op reads it, which may be through views of the term's tensor.
  Access access;
  Term *term = nullptr;
  /// Its exponent in a product, or its sign in a sum.
  double weight = 1;
};

struct Term {
  enum class Kind : uint8_t {
    Number,    ///< `number`.
    Size,      ///< A dynamic size.
    Position,  ///< The number that `digits` make.
    Product,   ///< `number` times its operands. Any float op that is only its operand is one.
    Sum,       ///< Of floats.
    Function,  ///< Any other elementwise op.
    Reduction, ///< Of its operand, over `digits`.
    Choice,    ///< The operand that `digits` picks.
    Lookup,    ///< An element of its first operand, from a place that is not followed.
    Opaque
  };

  /// Null for the products within a matrix product.
  Access access;
  bool isRead = false;
  Kind kind = Kind::Opaque;
  llvm::SmallVector<Edge, 0> operands;
  Number number;
  Digits digits;
  Combiner combiner = Combiner::Sum;
  std::optional<Edge> synonym;

  mlir::Operation *getOp() const { return access.value ? access.value.getDefiningOp() : nullptr; }
  /// Whether it is a number times its one operand.
  bool isMultiple() const {
    return kind == Kind::Product && operands.size() == 1 && operands[0].weight == 1;
  }
};

/// Reads terms as far as they are asked for. Each element of a tensor has one term.
class TermReader {
public:
  explicit TermReader(Knowledge &knowledge) : knowledge(knowledge) {}

  Knowledge &getKnowledge() { return knowledge; }
  DigitTable &getDigits() { return digits; }

  /// Any element of `tensor`.
  Edge readAny(mlir::Value tensor);
  Edge read(Access access, double weight = 1);
  /// The term of `edge`, with its kind and operands.
  Term &open(const Edge &edge);
  /// The operand of a reduction, over these digits in place of its own. Null if they do not fit.
  const Edge *readOver(const Term &reduction, DigitsRef over);

  /// The same element in the operand of a view, or of a cast that `isRoundingCast`.
  std::optional<Access> stepBack(const Access &access);
  /// False only if the element is the same for every value of `digit`.
  bool dependsOn(const Edge &edge, Digit digit, int depth = 0);

private:
  mlir::Operation *findProducer(mlir::Value value) const;
  bool hasSize(const Access &access, int64_t axis);
  bool keepsAxis(SliceOp op, int64_t axis);
  std::optional<Access> stepThroughSlice(SliceOp op, const Access &access);
  void readElementwise(Term &term, mlir::Operation *op);
  void readReduction(Term &term, mlir::Operation *op);
  void readChoice(Term &term, DigitsRef position, llvm::ArrayRef<Access> parts);
  void readConcat(Term &term, ConcatOp op);
  void readSlice(Term &term, SliceOp op);
  void readGather(Term &term, GatherOp op);

  Knowledge &knowledge;
  DigitTable digits;
  std::deque<Term> terms;
  std::deque<Edge> bodies;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Term *, 2>> termsOf;
};

/// Whether `op` casts between f16 or bf16 and another float. Composites widen those themselves.
bool isRoundingCast(mlir::Operation *op);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_TERMS_H

// What to look for: the formula that an expander emits for an example of its op.

#ifndef GK_LIB_EXPAND_RECOGNIZE_PATTERN_H
#define GK_LIB_EXPAND_RECOGNIZE_PATTERN_H

#include "Terms.h"

namespace gk::recognition {

/// A formula that is an op only with some other ops around it.
struct Idiom {
  llvm::StringRef opName;
  /// A `gk.opaque` like this holds the formula's operands and attributes.
  Example example;
  /// One emits the formula. The other emits the op in its place, or declines.
  Expansion (*spell)(mlir::Operation *, Emitter &, Knowledge &);
  Expansion (*rewrite)(mlir::Operation *, Emitter &, Knowledge &);
};

struct Pattern {
  explicit Pattern(Knowledge &knowledge) : reader(knowledge) {}

  /// The op to make, by its name in the registry.
  llvm::StringRef opName;
  const Expander *expander = nullptr;
  const Idiom *idiom = nullptr;
  /// Its operands are block arguments. It is the same op for all the patterns of one example.
  mlir::Operation *example = nullptr;
  /// The real attributes to find, each with a value that no formula has by chance.
  llvm::SmallVector<std::pair<mlir::StringAttr, double>> unknowns;
  unsigned firstBroadcast = 1;
  TermReader reader;
  Edge root;

  Expander::Function getFunction(Knowledge &knowledge) const {
    return [this, &knowledge](mlir::Operation *op, Emitter &emit) {
      return idiom ? idiom->spell(op, emit, knowledge) : expander->function(op, emit);
    };
  }
  static unsigned getOperandNumber(const Edge &leaf) {
    return llvm::cast<mlir::BlockArgument>(leaf.term->access.value).getArgNumber();
  }
  int64_t getRank(unsigned operand) const {
    return tensorType(example->getOperand(operand)).getRank();
  }
  bool mayBroadcast(unsigned operand) const { return operand >= firstBroadcast; }
  /// Whether it is a vector beside an input of a higher rank, as the weights of a norm are.
  bool isWeight(unsigned operand) const { return getRank(operand) == 1 && getRank(0) > 1; }
  /// Whether `number` is an unknown or its reciprocal, of either sign.
  bool isUnknown(double number) const;
};

/// 1 if `number` is `unknown`, and -1 if it is its reciprocal, whatever their signs. Otherwise 0.
int findPower(double number, double unknown);

/// Creates an op like `example`. Each result has the element type that `results` gives it, and the
/// shape too unless the op infers that. Null if the op would not be valid.
mlir::Operation *createLike(Builder &builder, mlir::Operation *example, mlir::ValueRange operands,
                            mlir::DictionaryAttr attributes, mlir::TypeRange results);

/// The attributes that `createLike` takes.
mlir::DictionaryAttr getSettings(mlir::Operation *op);

/// The patterns of a registry and of some idioms.
class PatternSet {
public:
  explicit PatternSet(const ExpanderRegistry &registry) : registry(registry) {}

  /// A mistake in an example is a diagnostic. An op outside this dialect counts if `isWanted`.
  mlir::LogicalResult build(mlir::Location location, llvm::ArrayRef<Idiom> idioms,
                            llvm::function_ref<bool(llvm::StringRef)> isWanted);
  std::deque<Pattern> &getPatterns() { return patterns; }

private:
  mlir::FailureOr<mlir::Operation *> createExample(mlir::Location location, llvm::StringRef opName,
                                                   const Example &example, bool isOpaque);
  bool addPatterns(llvm::StringRef opName, const Example &example, mlir::Operation *op,
                   const Idiom *idiom = nullptr);
  void probe(mlir::Location location, llvm::StringRef opName);

  const ExpanderRegistry &registry;
  /// A block for each example. The drafts, which use their arguments, go first.
  std::deque<mlir::Block> blocks;
  Knowledge knowledge{registry, nullptr};
  std::deque<Pattern> patterns;
};

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_PATTERN_H

// The extents of every tensor in a function, and the checks that make them hold at run time.

#ifndef GK_LIB_ANALYSIS_SIZEANALYSIS_H
#define GK_LIB_ANALYSIS_SIZEANALYSIS_H

#include "Extent.h"
#include "gk/Dialect/Ops.h"

namespace gk {

struct SizeFormula;
struct SizeRequirement;

struct Symbol {
  enum class Kind : uint8_t {
    Dim,       ///< Axis `axis` of the tensor `value`, which no primitive made.
    Index,     ///< The `index` value `value`, which is no polynomial.
    Broadcast, ///< What operands[0] and operands[1] broadcast to.
    IsNotOne,  ///< 0 if operands[0] is 1, else 1: the stride of an axis that may repeat.
    Blocks,    ///< How many blocks of operands[1] cover operands[0], which may be negative.
    IsWithin,  ///< 1 if operands[1] <= operands[0] <= operands[2], else 0.
  };
  Kind kind;
  mlir::Value value;
  int64_t axis = 0;
  Extents operands;
  /// The symbol's equal, once a check has tied it to one.
  std::optional<Extent> equal;
};

struct SizeCheck {
  enum class Kind : uint8_t {
    Equal,        ///< sizes[0] == sizes[1]
    Broadcast,    ///< They are equal, or one is 1.
    BroadcastTo,  ///< They are equal, or the first is 1.
    AtMost,       ///< sizes[0] <= sizes[1]
    IndexInRange, ///< 0 <= sizes[0] < sizes[1], unless sizes[2] is 0.
    Countable,    ///< The product of all the sizes does not overflow.
  };
  Kind kind;
  Extents sizes;
  mlir::Operation *op;
  llvm::StringRef rule; ///< What is wrong when the check fails.
};

/// Every check runs, in order, before any kernel. So all that the checks establish is true in every
/// kernel: sizes that must be equal are one extent.
class SizeAnalysis {
public:
  /// With a `block`, it leaves out the regions that need not run when that block does.
  explicit SizeAnalysis(mlir::Operation *function, mlir::Block *block = nullptr);

  /// A complex tensor has a trailing axis of 2 here.
  Extents getShape(mlir::Value tensor);
  Extent getElementCount(mlir::Value tensor) { return product(getShape(tensor)); }
  Extent getSize(mlir::Value index) { return resolve(getSizeAsDefined(index)); }
  /// The same without what later checks establish, which may be in terms of the value's own users.
  Extent getSizeAsDefined(mlir::Value index);
  /// A list with `ShapedType::kDynamic` where the next of `values` belongs.
  Extents getSizes(llvm::ArrayRef<int64_t> mixed, mlir::ValueRange values);

  Extent isNotOne(const Extent &size);
  Extent countBlocks(const Extent &size, int64_t block);
  /// 1 if least <= size <= most, and otherwise 0. It is 0 too if `most` is less than the size with
  /// every symbol at 1.
  Extent isWithin(const Extent &size, int64_t least,
                  int64_t most = std::numeric_limits<int64_t>::max());

  /// Whether it is the stride of an innermost axis that may repeat at run time.
  bool isZeroOrOne(const Extent &stride) const;
  /// A typical value, for choices that affect only speed.
  double estimate(const Extent &extent) const;

  const Symbol &getSymbol(SymbolId id) const { return symbols[id]; }
  llvm::ArrayRef<SizeCheck> getChecks() const { return checks; }

private:
  void visit(mlir::Operation *op);
  std::optional<Extent> inferSize(mlir::Operation *op);
  std::optional<Extents> inferShape(mlir::Operation *op);
  Extent evaluate(const SizeFormula &size);
  void checkOverwrites(mlir::Operation *terminator);
  void require(const SizeRequirement &requirement, mlir::Operation *op);

  Extents keepProductSmall(Extents shape);
  Extent addSymbol(Symbol symbol);
  Extent getDerivedSymbol(Symbol::Kind kind, const Extents &operands);
  bool isKnownToBroadcast(const Extent &from, const Extent &to) const;
  Extent resolve(const Extent &extent) const;
  void require(SizeCheck::Kind kind, Extents sizes, mlir::Operation *op, llvm::StringRef rule);
  void requireEqual(const Extent &lhs, const Extent &rhs, mlir::Operation *op,
                    llvm::StringRef rule = "sizes that must be equal differ");
  /// Replaces a symbol, by preference `rhs`, with the other extent, which is known to equal it.
  void tie(const Extent &lhs, const Extent &rhs);
  void requireNonNegative(const Extent &size, mlir::Operation *op);

  std::vector<Symbol> symbols;
  std::vector<SizeCheck> checks;
  llvm::DenseMap<mlir::Value, Extents> shapes;
  llvm::DenseMap<mlir::Value, Extent> sizes;
  /// Symbols of kind Index that no check has yet shown to be 0 or more.
  llvm::DenseSet<SymbolId> maybeNegative;
  bool hasAllChecks = false, hasNewFacts = false;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_SIZEANALYSIS_H

// Dynamic sizes as formulas, through composites and drafts, which `SizeAnalysis` cannot see into.

#ifndef GK_LIB_EXPAND_RECOGNIZE_SIZETABLE_H
#define GK_LIB_EXPAND_RECOGNIZE_SIZETABLE_H

#include "Analysis/Symbols.h"
#include "Dialect/SizeRule.h"
#include "Unfolder.h"

namespace gk::recognition {

/// Sizes with one formula are equal. Ask in program order, which keeps the recursion shallow.
class SizeTable {
public:
  /// The results of the ops in other blocks of the graph are symbols.
  SizeTable(Unfolder &unfolder, mlir::Block *block) : unfolder(unfolder), block(block) {}

  Extent getSize(mlir::Value tensor, int64_t axis);
  Extents getShape(mlir::Value tensor);
  Extent getSize(mlir::Value index);

  /// Computes a size of the graph from the earliest values that decide it.
  Size emit(Builder &builder, const Extent &size) const;

private:
  /// An axis of a tensor, an `index` value, or else what some sizes broadcast to.
  struct Source {
    mlir::Value value;
    int64_t axis = 0;
    Extents broadcast;
    /// Whether it depends on a value that only a draft has.
    bool isHidden = false;
  };

  mlir::Operation *findProducer(mlir::Value value) const;
  std::optional<Extent> derive(mlir::Value tensor, int64_t axis);
  std::optional<Extent> derive(mlir::Operation *op);
  std::optional<Extent> evaluate(const SizeFormula &formula);
  Extent broadcast(const Extent &lhs, const Extent &rhs);
  Extent addSymbol(Source source);
  bool isHidden(const Extent &size) const;

  Unfolder &unfolder;
  mlir::Block *block;
  std::vector<Source> sources;
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, Extent> known;
  /// The symbols that are functions of other sizes.
  std::map<std::pair<const void *, ExtentsKey>, Extent> derived;
};

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_SIZETABLE_H

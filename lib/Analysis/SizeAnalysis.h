// The extents of every tensor in a phase, and the checks that make them hold at run time.

#ifndef GK_LIB_ANALYSIS_SIZEANALYSIS_H
#define GK_LIB_ANALYSIS_SIZEANALYSIS_H

#include "SizeChecks.h"
#include "gk/Dialect/Ops.h"

#include <memory>

namespace gk {

class SizeWalk;

/// Every check runs, in order, before any kernel of the phase. So all that the checks establish is
/// true in each of them: sizes that must be equal are one extent. No extent depends on the order of
/// the ops, or on how they are fused. Only the checks do, so that an error names the first op that
/// is wrong.
class SizeAnalysis {
public:
  /// Takes the analysis of the phase before, if any, and its own ops in program order and as
  /// `sortByFlow` has them.
  SizeAnalysis(Symbols &symbols, SizeAnalysis *previous, llvm::ArrayRef<mlir::Operation *> ops,
               llvm::ArrayRef<mlir::Operation *> byFlow);
  ~SizeAnalysis();

  /// A complex tensor has a trailing axis of 2 here.
  Extents getShape(mlir::Value tensor);
  Extent getElementCount(mlir::Value tensor) { return product(getShape(tensor)); }
  Extent getSize(mlir::Value index);
  /// The same without what later checks establish, which may be in terms of the value's own users.
  Extent getSizeAsDefined(mlir::Value index);
  /// A list with `ShapedType::kDynamic` where the next of `values` belongs.
  Extents getSizes(llvm::ArrayRef<int64_t> mixed, mlir::ValueRange values);

  /// An extent of another phase, in the terms of this one.
  Extent resolve(const Extent &extent);

  /// A symbol that a kernel's own code defines, such as the place of a tile.
  Extent getLocal(int64_t number, int64_t typical) {
    return symbols.get({.kind = Symbol::Kind::Local, .operands = {number, typical}});
  }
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
  llvm::ArrayRef<SizeCheck> getChecks() const { return checks.getAll(); }

private:
  Symbols &symbols;
  SizeChecks checks;
  std::unique_ptr<SizeWalk> inProgramOrder, inFlowOrder;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_SIZEANALYSIS_H

// The sizes of a whole function: an analysis for each of its phases.

#ifndef GK_LIB_ANALYSIS_FUNCTIONSIZES_H
#define GK_LIB_ANALYSIS_FUNCTIONSIZES_H

#include "Phases.h"
#include "SizeAnalysis.h"

namespace gk {

/// A phase may rely on its own checks and on those of the phases before it, but not on later ones,
/// nor on those of a body that may not run. All phases share their symbols.
class FunctionSizes {
public:
  explicit FunctionSizes(mlir::Operation *function);

  SizeAnalysis &in(const Phase &phase);
  SizeAnalysis &at(mlir::Operation *op) { return in(phases.of(op)); }
  SizeAnalysis &at(mlir::Value value) { return in(phases.of(value)); }

  /// The formula of an index symbol, unless it has to be computed as its op does.
  std::optional<Extent> findFormula(mlir::Value index);

  /// Whether it is unknown when a call starts.
  bool isLate(const Extent &extent) { return getDepth(extent) > 0; }
  /// The same for an `index` or another scalar.
  bool isLate(mlir::Value scalar) { return getDepth(scalar) > 0; }
  bool isAnyLate(llvm::ArrayRef<Extent> extents);

  Phases phases;

private:
  void inferHandedSizes(mlir::Block &block);
  void inferBranchSizes(mlir::Operation *branch);
  void inferLoopSizes(mlir::Operation *loop);
  /// The size that all of `sources` have, if it is known before `op` runs.
  std::optional<Extent> findCommonSize(mlir::Operation *op,
                                       llvm::ArrayRef<mlir::OpOperand *> sources, int64_t axis);
  void forgetWithin(mlir::Operation *op);

  /// The depth of the first phase in which it is known.
  unsigned getDepth(const Extent &extent);
  unsigned getDepth(mlir::Value scalar);

  Symbols symbols;
  /// The ops that have to do with dynamic sizes, in the two orders of `SizeAnalysis`.
  struct Orders {
    std::vector<mlir::Operation *> program, flow;
  };
  llvm::DenseMap<const Phase *, Orders> orders;
  llvm::DenseMap<const Phase *, std::unique_ptr<SizeAnalysis>> analyses;
  /// The axes of loops' arguments that may change from one trip to the next.
  llvm::DenseSet<std::pair<mlir::Value, int64_t>> varying;
  llvm::DenseMap<SymbolId, unsigned> symbolDepths;
  llvm::DenseMap<mlir::Value, unsigned> scalarDepths;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_FUNCTIONSIZES_H

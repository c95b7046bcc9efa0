// Folds, merges and removes ops, and applies rules to them, in one pass over a graph.

#ifndef GK_LIB_EXPAND_TIDY_H
#define GK_LIB_EXPAND_TIDY_H

#include "mlir/IR/Operation.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace gk {

/// Visits the gk ops and their size arithmetic, in nested regions too. It leaves alone kernels,
/// other dialects' ops, and marked ops. Without rules no op changes its kind, so no choice of a
/// target is undone.
///
/// MLIR's greedy driver would also fold and move the ops of other dialects, enter kernels, and
/// visit the graph several times.
void tidy(mlir::Operation *root, const mlir::FrozenRewritePatternSet *rules = nullptr);
void tidy(mlir::Block &block, const mlir::FrozenRewritePatternSet *rules = nullptr);

/// Whether `op` has `gk.boundary` or is for the fallback. No rule may change it or look through it.
bool isMarked(mlir::Operation *op);

/// Whether `op` is one of the `arith` ops with which the builder computes sizes.
bool isSizeArithmetic(mlir::Operation *op);

/// Erases `op` if it is one that `tidy` visits and nothing uses it.
bool eraseIfDead(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_TIDY_H

// Rewrites that make a graph of gk ops cheaper and change none of its values.

#ifndef GK_LIB_EXPAND_SIMPLIFY_H
#define GK_LIB_EXPAND_SIMPLIFY_H

#include "mlir/IR/Operation.h"

namespace gk {

enum class Rewrites : uint8_t {
  /// Only folding, CSE and dead-code removal, which undo no target's choice.
  KeepKinds,
  All
};

/// One pass over the gk ops and their size arithmetic, in nested regions too. It leaves alone
/// kernels, other dialects' ops, and ops marked `gk.fallback` or `gk.boundary`.
void simplify(mlir::Region &region, Rewrites rewrites);
void simplify(mlir::Block &block, Rewrites rewrites);

/// Whether `op` is one of the `arith` ops with which the builder computes sizes.
bool isSizeArithmetic(mlir::Operation *op);

/// Erases `op` if it is one that `simplify` handles and nothing uses it.
bool eraseIfDead(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_SIMPLIFY_H

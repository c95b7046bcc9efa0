// Decides when the host or the target runs each op of a block.

#ifndef GK_LIB_EXPAND_TARGET_TURNS_H
#define GK_LIB_EXPAND_TARGET_TURNS_H

#include "mlir/IR/Block.h"

namespace gk {

/// The host and the target take turns: the host has the even ones, and the target the odd ones.
/// An op reads only what its own turn or an earlier one makes.
struct Turns {
  /// The ops of each turn, in the block's order. The last turn is the host's, and has the
  /// terminator.
  std::vector<llvm::SmallVector<mlir::Operation *>> ops;
  /// Ops that are in no turn, because whoever reads one has a copy: constants, sizes, broadcasts.
  llvm::DenseSet<mlir::Operation *> copied;
};

/// The target gets as many turns as the longest path has stretches on it, and none could do with
/// fewer. `copied` holds such ops of the enclosing blocks.
Turns planTurns(mlir::Block &block, llvm::DenseSet<mlir::Operation *> copied = {});

/// What `op` and the ops within it read from outside.
llvm::SmallVector<mlir::Value> listReads(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_TURNS_H

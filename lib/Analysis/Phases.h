// Divides a function by when its sizes become known.

#ifndef GK_LIB_ANALYSIS_PHASES_H
#define GK_LIB_ANALYSIS_PHASES_H

#include "gk/Dialect/Ops.h"

#include <deque>

namespace gk {

/// Ops of one block whose sizes are all known at once. Their checks run before any of them.
struct Phase {
  mlir::Block *block;
  /// The phase that has always begun before this one: in its block, or else that of the op that
  /// holds the block. The function's first has none.
  const Phase *previous;
  /// How many phases lead up to it.
  unsigned depth;
  /// Whether every call that succeeds goes through it.
  bool alwaysRuns;
  /// It begins once this op has run, or without one, with its block.
  mlir::Operation *opener = nullptr;
};

/// Whether `op` gives a size that is known only once it has run: it reads a computed tensor, or is
/// a branch or loop with a result that is no static tensor.
bool givesLateSize(mlir::Operation *op);

/// Each op is in the earliest phase that has its operands, and a late size is in the phase after
/// its op. So no phase depends on the order of the ops, or on how they are fused.
class Phases {
public:
  explicit Phases(mlir::Operation *function);

  const Phase &of(mlir::Operation *op) const { return *ofOps.at(op); }
  const Phase &of(mlir::Value value) const;
  const Phase &getFirst() const { return all.front(); }
  llvm::ArrayRef<Phase *> in(mlir::Block *block) const { return ofBlocks.at(block); }
  /// The ops of a block, phase by phase, and otherwise in their order.
  std::vector<mlir::Operation *> sort(mlir::Block &block) const;
  bool isSingle() const { return all.size() == 1; }

  /// Takes in a new kernel, which gives no size.
  void add(KernelOp kernel) { place(kernel); }

private:
  void divide(mlir::Block &block, const Phase *previous);
  void place(mlir::Operation *op);
  /// The last phase of `block` that has one of the values, or else its first.
  const Phase *findLast(mlir::ValueRange values, mlir::Block *block) const;

  std::deque<Phase> all;
  llvm::DenseMap<mlir::Block *, llvm::SmallVector<Phase *, 1>> ofBlocks;
  llvm::DenseMap<mlir::Operation *, const Phase *> ofOps;
  llvm::DenseMap<mlir::Value, const Phase *> ofValues;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_PHASES_H

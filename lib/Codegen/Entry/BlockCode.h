// Walks a graph's blocks: begins each phase, and turns branches and loops into jumps.

#ifndef GK_LIB_CODEGEN_ENTRY_BLOCKCODE_H
#define GK_LIB_CODEGEN_ENTRY_BLOCKCODE_H

#include "EntryCode.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace gk {

/// Scalars, and the dynamic sizes of tensors, go round as block arguments. The tensors' memory is
/// left to `emitEvent`.
class BlockCode : public EntryCode {
public:
  using EntryCode::EntryCode;

protected:
  /// All but its terminator. The blocks must come in program order, as their events do.
  void emitBlock(mlir::Block &block);
  virtual void emitEvent(const Event &event) = 0;

private:
  using Values = llvm::SmallVector<mlir::Value>;

  /// Emits the next event, if it is one of `op`.
  void emitEventOf(mlir::Operation *op);
  /// Emits the handover of `op`, and returns what its targets need.
  Values handOver(mlir::Operation *op);
  void receive(mlir::ValueRange targets, mlir::ValueRange values);
  /// Emits a body whose arguments get these values, and returns what it hands over.
  Values emitBody(mlir::Block &block, mlir::ValueRange values);

  mlir::Block *addBlock(mlir::ValueRange like = {});
  /// Jumps to a new block, and goes on there.
  mlir::Block *enterLoop(mlir::ValueRange values);
  /// Goes on in a new block if `condition` holds, and returns the one for when it does not.
  mlir::Block *fork(mlir::Value condition);

  void emitIf(mlir::scf::IfOp op);
  void emitFor(mlir::scf::ForOp op);
  void emitWhile(mlir::scf::WhileOp op);

  /// The first is the start of the function.
  Time next = 1;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_BLOCKCODE_H

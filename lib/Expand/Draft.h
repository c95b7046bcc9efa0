// One expander's replacement for an op, built apart from the graph.

#ifndef GK_LIB_EXPAND_DRAFT_H
#define GK_LIB_EXPAND_DRAFT_H

#include "Expand/Target/DeadEnd.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// Ops that read the graph's values, but that the graph does not use until `replace`.
class Draft {
public:
  /// Runs `expander`, and checks that what it emits is valid and has the types of `op`.
  std::optional<Refusal> build(mlir::Operation *op, const Expander &expander,
                               TargetFacts target = {});
  void copyFrom(Draft &other);
  /// Lets what computes only this result, which nothing uses, be erased. The last one goes first.
  void dropResult(unsigned number) { getResultHolder()->eraseOperand(number); }
  /// Moves the ops into the place of `op`, which is erased.
  void replace(mlir::Operation *op);

  mlir::Block &getBlock() { return block; }
  bool isLastResort() const { return lastResort; }
  llvm::StringRef getCaveat() const { return caveat; }
  /// The last op, whose operands follow the draft's results through rewrites.
  mlir::Operation *getResultHolder() { return &block.back(); }

private:
  void inheritMarks(mlir::Operation *op);

  mlir::Block block;
  bool lastResort = false;
  std::string caveat;
};

} // namespace gk

#endif // GK_LIB_EXPAND_DRAFT_H

// The search for a chain of expanders that leads from an op to legal ones.

#ifndef GK_LIB_EXPAND_SEARCH_H
#define GK_LIB_EXPAND_SEARCH_H

#include "Draft.h"
#include "Options.h"

#include "mlir/IR/SymbolTable.h"

namespace gk {

enum class Stage : uint8_t {
  /// Down to ops that the CPU or the target runs, by a chain that can go on to legal ops.
  Expand,
  /// Down to ops that the target runs.
  Legalize
};

/// The ops in `block`, nested ones too. Expansion visits producers first, so that it knows where
/// sizes come from. Legalisation visits users first, as they decide whether a broadcast is legal.
llvm::SmallVector<mlir::Operation *> listOps(mlir::Block &block, Stage stage);

class Search {
public:
  Search(const ExpanderRegistry &registry, const ExpandOptions &options)
      : registry(registry), options(options), profile(options.target.getProfile()) {}

  /// Why `op` has to be rewritten at this stage, if it has to.
  std::optional<Obstacle> findObstacle(mlir::Operation *op, Stage stage,
                                       mlir::Operation *openUser = nullptr) const;

  /// Replaces `op` and returns null, or leaves the graph untouched and says why.
  std::unique_ptr<DeadEnd> rewrite(mlir::Operation *op, const Obstacle &obstacle, Stage stage);

  /// Whether the target has to run `op`, which is of another dialect.
  bool mustBeLegal(mlir::Operation *op) const;

private:
  llvm::SmallVector<const Expander *> listCandidates(mlir::Operation *op,
                                                     const Obstacle &obstacle) const;
  std::optional<Refusal> checkProgress(mlir::Operation *op, const Expander &expander) const;
  std::optional<DeadEnd::Attempt> attempt(mlir::Operation *op, const Expander &expander,
                                          Stage stage);
  std::unique_ptr<DeadEnd> complete(Draft &draft, Stage stage, mlir::Operation *openUser = nullptr);
  std::unique_ptr<DeadEnd> rehearseLegalizing(Draft &draft);

  const ExpanderRegistry &registry;
  const ExpandOptions &options;
  const Profile &profile;
  /// The attempts under way, outermost first.
  llvm::SmallVector<std::pair<mlir::Operation *, const Expander *>> chain;
  int64_t failedAttempts = 0;
  mutable mlir::SymbolTableCollection symbols;
};

} // namespace gk

#endif // GK_LIB_EXPAND_SEARCH_H

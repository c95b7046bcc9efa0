// Looks inside composites, without changing the graph.

#ifndef GK_LIB_EXPAND_RECOGNIZE_UNFOLDER_H
#define GK_LIB_EXPAND_RECOGNIZE_UNFOLDER_H

#include "Expand/Draft.h"

#include <memory>

namespace gk::recognition {

/// Whether the graph itself has `value`, and not only a draft.
inline bool isInGraph(mlir::Value value) { return value.getParentBlock()->getParentOp(); }

/// Owns every draft, so that what is known of a value cannot outlive the value.
class Unfolder {
public:
  explicit Unfolder(const ExpanderRegistry &registry) : registry(registry) {}
  Unfolder(const Unfolder &) = delete;
  Unfolder &operator=(const Unfolder &) = delete;
  ~Unfolder();

  /// What `function` makes of `op`, or null if it declines or fails.
  Draft *apply(mlir::Operation *op, const Expander::Function &function);
  /// The same value as the op's first expander computes it. Null unless a composite gives it.
  mlir::Value unfold(mlir::Value value);
  /// The expander that `unfold` uses, or null.
  const Expander *findExpander(mlir::Operation *op) { return lookup(op).expander; }

private:
  struct Unfolded {
    const Expander *expander = nullptr;
    Draft *draft = nullptr;
  };
  Unfolded lookup(mlir::Operation *op);

  const ExpanderRegistry &registry;
  std::vector<std::unique_ptr<Draft>> drafts;
  llvm::DenseMap<mlir::Operation *, Unfolded> unfolded;
  /// How many composites each draft lies within.
  llvm::DenseMap<mlir::Block *, int> depths;
};

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_UNFOLDER_H

// Rewrites a graph into the ops that a target runs.

#ifndef GK_LIB_EXPAND_EXPAND_H
#define GK_LIB_EXPAND_EXPAND_H

#include "Expand/Target/Target.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// Ops go by their names in the registry. A name that nothing has is an error.
struct ExpandOptions {
  Target target;
  /// If there are any, every other op stays as it is.
  std::vector<std::string> only;
  /// Ops that stay as they are.
  std::vector<std::string> skip;
  /// For some ops, the one expander to use on those of the input, even if the target runs them.
  std::map<std::string, std::string> force;
  /// Whether to simplify the graph between expanding composites and legalising primitives.
  bool simplify = true;

  /// Whether `only` or `skip` leaves the ops of that name as they are.
  bool leaves(llvm::StringRef name) const {
    return llvm::is_contained(skip, name) || (!only.empty() && !llvm::is_contained(only, name));
  }
};

/// Expands, simplifies and legalises the ops nested in `root`, usually a function or a module.
/// An op of another dialect stays as it is, unless it has an expander, or computes on tensors under
/// a target other than `cpu` that does not list it.
///
/// An op that cannot be made legal stays too. It is marked `gk.fallback` if the target allows that,
/// and otherwise one error lists all such ops.
mlir::LogicalResult expand(mlir::Operation *root, const ExpanderRegistry &registry,
                           const ExpandOptions &options = {});

/// Adds the templates in a .mlir file, ahead of the expanders that their ops have. The registry
/// may then be used only with `context`, and must not outlive it. Mistakes are diagnostics.
mlir::LogicalResult addTemplates(ExpanderRegistry &registry, llvm::StringRef path,
                                 mlir::MLIRContext &context);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPAND_H

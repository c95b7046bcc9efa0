// Rewrites a graph into the ops that a target runs.

#ifndef GK_LIB_EXPAND_EXPAND_H
#define GK_LIB_EXPAND_EXPAND_H

#include "Expand/Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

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

// What to expand, and for which target.

#ifndef GK_LIB_EXPAND_OPTIONS_H
#define GK_LIB_EXPAND_OPTIONS_H

#include "Expand/Target/DeadEnd.h"
#include "Expand/Target/Target.h"
#include "gk/Expand/Report.h"

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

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
  /// The rules that simplify the graph between expanding composites and legalising primitives.
  /// Without any, the graph is not even tidied.
  const mlir::FrozenRewritePatternSet *simplifier = nullptr;
  /// Replaces the ops on constants in a graph by their results, but for those that `stays` holds.
  /// Returns whether there were any. Without it, such ops must be legal like any other.
  std::function<bool(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> stays)>
      fold;
  /// Whether the user, and not the profile, has said that ops may fall back.
  bool fallsBackOnRequest = false;
  /// Learns of the ops that stay illegal, whether they are errors or fall back.
  OnReport onReport;

  /// Whether `only` or `skip` leaves the ops of that name as they are.
  bool leaves(llvm::StringRef name) const {
    return llvm::is_contained(skip, name) || (!only.empty() && !llvm::is_contained(only, name));
  }
};

} // namespace gk

#endif // GK_LIB_EXPAND_OPTIONS_H

// Tells the user of the ops that stay illegal, a line for each kind.

#ifndef GK_LIB_EXPAND_REPORTING_H
#define GK_LIB_EXPAND_REPORTING_H

#include "Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// Emits one error, and gives the report to `options.onReport`. `source` is the graph before it was
/// rewritten, for trying the cures on, or null.
mlir::LogicalResult reportDeadEnds(llvm::ArrayRef<std::unique_ptr<DeadEnd>> deadEnds,
                                   mlir::Operation *source, const ExpanderRegistry &registry,
                                   const ExpandOptions &options);

/// The same for the ops that are marked `gk.fallback`. They get a warning, unless it is the profile
/// that lets them fall back.
void reportFallbacks(mlir::Operation *root, mlir::Operation *source,
                     const ExpanderRegistry &registry, const ExpandOptions &options);

} // namespace gk

#endif // GK_LIB_EXPAND_REPORTING_H

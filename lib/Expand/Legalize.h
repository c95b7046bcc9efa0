// Rewrites each illegal op of a graph into its cheapest legal form.

#ifndef GK_LIB_EXPAND_LEGALIZE_H
#define GK_LIB_EXPAND_LEGALIZE_H

#include "Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

using DeadEnds = std::vector<std::unique_ptr<DeadEnd>>;

/// `expand`, for a profile of version 2. Gives the ops that stay illegal and may not fall back.
DeadEnds legalize(mlir::Operation *root, const ExpanderRegistry &registry,
                  const ExpandOptions &options);

} // namespace gk

#endif // GK_LIB_EXPAND_LEGALIZE_H

// Finds the composites that a graph spells out.

#ifndef GK_LIB_EXPAND_RECOGNIZE_RECOGNIZE_H
#define GK_LIB_EXPAND_RECOGNIZE_RECOGNIZE_H

#include "Expand/Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// Wherever the ops nested in `root` compute what an expander or a spelling emits, puts its op in
/// their place. It makes only ops that `options` does not leave alone, and that suit the target.
mlir::LogicalResult recognize(mlir::Operation *root, const ExpanderRegistry &registry,
                              const ExpandOptions &options = {});

} // namespace gk

#endif // GK_LIB_EXPAND_RECOGNIZE_RECOGNIZE_H

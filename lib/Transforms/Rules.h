// Graph rules: rewrite patterns that make a graph cheaper.

#ifndef GK_LIB_TRANSFORMS_RULES_H
#define GK_LIB_TRANSFORMS_RULES_H

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace gk {

/// Every rule. `--gk-optimize` applies them, and so does `--gk-expand` before it legalises.
mlir::FrozenRewritePatternSet getGraphRules(mlir::MLIRContext *context);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_RULES_H

// The families of graph rules, a file each.

#ifndef GK_LIB_TRANSFORMS_FAMILIES_H
#define GK_LIB_TRANSFORMS_FAMILIES_H

#include "mlir/IR/PatternMatch.h"

namespace gk {

void addElementwiseRules(mlir::RewritePatternSet &rules);
void addSizeRules(mlir::RewritePatternSet &rules);
void addViewRules(mlir::RewritePatternSet &rules);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_FAMILIES_H

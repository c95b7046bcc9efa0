// The list of families.

#include "Rules.h"

#include "Families.h"
#include "gk/Dialect/Dialect.h"

mlir::FrozenRewritePatternSet gk::getGraphRules(mlir::MLIRContext *context) {
  // A rule for a trait covers the ops that are loaded now.
  context->loadDialect<GkDialect>();
  mlir::RewritePatternSet rules(context);
  addElementwiseRules(rules);
  addSizeRules(rules);
  addViewRules(rules);
  return rules;
}

// --gk-optimize.

#include "Evaluator.h"
#include "Expand/Tidy.h"
#include "Transforms/Constants/Fold.h"
#include "Transforms/ControlFlow.h"
#include "Transforms/Rules.h"
#include "gk/Dialect/Dialect.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_OPTIMIZEPASS
#include "gk/Passes/Passes.h.inc"

namespace {

class OptimizePass : public impl::OptimizePassBase<OptimizePass> {
public:
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    if (rules)
      patterns = getGraphRules(context);
    return success();
  }

  void runOnOperation() override {
    if (!enabled)
      return markAllAnalysesPreserved();
    applyRules();
    // The rules go first, since they move work ahead of broadcasts. New constants may suit more.
    if (constants && foldConstants(getOperation(), evaluateOnHost,
                                   {.copyViews = copyViews, .releaseWeights = releaseWeights}))
      applyRules();
    dropUnreadControlFlow(getOperation());
  }

private:
  void applyRules() {
    // One branch that is decided may decide another.
    do {
      if (rules)
        tidy(getOperation(), &patterns);
    } while (inlineDecidedBranches(getOperation()));
  }

  FrozenRewritePatternSet patterns;
};

} // namespace
} // namespace gk

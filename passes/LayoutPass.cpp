// --gk-layout.

#include "Evaluator.h"
#include "Transforms/Constants/Fold.h"
#include "Transforms/Layout/ChannelsLast.h"
#include "gk/Dialect/Dialect.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_LAYOUTPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct LayoutPass : impl::LayoutPassBase<LayoutPass> {
  using Base::Base;

  void runOnOperation() override {
    bool hasChanged = false;
    for (auto function : getOperation().getOps<func::FuncOp>())
      hasChanged |= channelsLast && moveChannelsLast(function, winograd);
    if (!hasChanged)
      return markAllAnalysesPreserved();
    foldConstants(getOperation(), evaluateOnHost, {.releaseWeights = releaseWeights});
  }
};

} // namespace
} // namespace gk

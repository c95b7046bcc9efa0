// --gk-explain-sizes.

#include "Analysis/Remarks.h"
#include "gk/Passes/Passes.h"

namespace gk {

#define GEN_PASS_DEF_EXPLAINSIZESPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct ExplainSizesPass : impl::ExplainSizesPassBase<ExplainSizesPass> {
  using Base::Base;

  void runOnOperation() override {
    remarkOnSizes(getOperation(), checks);
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace gk

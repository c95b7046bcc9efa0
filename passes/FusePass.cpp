// --gk-fuse.

#include "Fusion/Fuse.h"
#include "gk/Dialect/Dialect.h"
#include "gk/Passes/Passes.h"

namespace gk {

#define GEN_PASS_DEF_FUSEPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct FusePass : impl::FusePassBase<FusePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(fuse(getOperation(), {.enabled = fusion, .remarks = remarks})))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk

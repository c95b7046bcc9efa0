// --gk-fuse.

#include "Fusion/Describe.h"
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
    if (failed(fuse(getOperation(), fusion)))
      return signalPassFailure();
    if (remarks)
      getOperation().walk(emitRemarks);
  }
};

} // namespace
} // namespace gk

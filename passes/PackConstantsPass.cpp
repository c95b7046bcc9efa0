// --gk-pack-constants.

#include "MachinePass.h"
#include "Schedule/PackConstants.h"
#include "gk/Passes/Passes.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_PACKCONSTANTSPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct PackConstantsPass : MachinePass<impl::PackConstantsPassBase<PackConstantsPass>> {
  using MachinePass::MachinePass;

  void runOnOperation() override {
    if (failed(packConstants(getOperation(), machine, releaseWeights)))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk

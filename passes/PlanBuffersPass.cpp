// --gk-plan-buffers.

#include "Codegen/Memory/PlanBuffers.h"
#include "MachinePass.h"
#include "gk/Dialect/Dialect.h"
#include "gk/Passes/Passes.h"

namespace gk {

#define GEN_PASS_DEF_PLANBUFFERSPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct PlanBuffersPass : MachinePass<impl::PlanBuffersPassBase<PlanBuffersPass>> {
  using MachinePass::MachinePass;

  void runOnOperation() override {
    if (failed(planBuffers(getOperation(), machine)))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk

// --gk-emit.

#include "Codegen/Lower.h"
#include "MachinePass.h"
#include "gk/Passes/Passes.h"

namespace gk {

#define GEN_PASS_DEF_EMITPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct EmitPass : MachinePass<impl::EmitPassBase<EmitPass>> {
  using MachinePass::MachinePass;

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    addLoweringDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lowerToLLVM(getOperation(), machine, fastMath, kernelHook)))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk

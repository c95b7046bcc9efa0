// --gk-chain.

#include "MachinePass.h"
#include "Schedule/Chain/Linking.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_CHAINPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct ChainPass : MachinePass<impl::ChainPassBase<ChainPass>> {
  using MachinePass::MachinePass;

  void runOnOperation() override {
    if (chains)
      linkKernels(getOperation(), machine);
  }
};

} // namespace
} // namespace gk

// --gk-pack-constants.

#include "Schedule/PackConstants.h"
#include "gk/Passes/Passes.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_PACKCONSTANTSPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct PackConstantsPass : impl::PackConstantsPassBase<PackConstantsPass> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<Machine> machine = Machine::get(cpu, triple);
    if (!machine)
      emitError(UnknownLoc::get(&getContext()), llvm::toString(machine.takeError()));
    if (!machine || failed(packConstants(getOperation(), *machine, releaseWeights)))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk

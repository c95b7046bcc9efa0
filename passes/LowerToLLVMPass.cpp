// --gk-lower-to-llvm.

#include "Codegen/Lower.h"
#include "Expand/Expand.h"
#include "Fusion/Fuse.h"
#include "gk/Passes/Passes.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "gk/Passes/Passes.h.inc"

/// The pipeline leaves none, but `--gk-expand=target=T --gk-fuse` does.
static LogicalResult expandKeptComposites(func::FuncOp function) {
  auto isComposite = [](Operation &op) { return op.hasTrait<Composite>(); };
  if (llvm::none_of(function.getOps(), isComposite))
    return success();
  return success(succeeded(expand(function, ExpanderRegistry::builtin())) &&
                 succeeded(fuse(function)));
}

namespace {

struct LowerToLLVMPass : impl::LowerToLLVMPassBase<LowerToLLVMPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    addLoweringDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  LogicalResult lower(ModuleOp module) {
    llvm::Expected<Machine> machine = Machine::get(cpu, triple);
    if (!machine)
      return emitError(UnknownLoc::get(&getContext()), llvm::toString(machine.takeError()));
    for (auto function : module.getOps<func::FuncOp>())
      if (failed(expandKeptComposites(function)))
        return failure();
    return lowerToLLVM(
        module, *machine,
        {.fastMath = fastMath, .kernelHook = kernelHook, .releaseWeights = releaseWeights});
  }
};

} // namespace
} // namespace gk

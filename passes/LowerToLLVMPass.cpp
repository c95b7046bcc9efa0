// --gk-lower-to-llvm.

#include "BackEnd.h"
#include "Expand/Expand.h"
#include "Fusion/Fuse.h"
#include "gk/Passes/Passes.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "gk/Passes/Passes.h.inc"

/// The pipeline leaves none, but `--gk-expand=target=T --gk-fuse` does.
static LogicalResult expandKeptComposites(func::FuncOp function) {
  auto stop = [](Operation *op) { return WalkResult(failure(op->hasTrait<Composite>())); };
  if (!function.walk(stop).wasInterrupted())
    return success();
  return success(succeeded(expand(function, ExpanderRegistry::builtin())) &&
                 succeeded(fuse(function)));
}

namespace {

struct LowerToLLVMPass : impl::LowerToLLVMPassBase<LowerToLLVMPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    makePipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(expandKeptComposites(function)))
        return signalPassFailure();
    OpPassManager passes = makePipeline();
    if (failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  template <typename To, typename From>
  friend To gk::pickOptions(const From &);

  OpPassManager makePipeline() const {
    auto options = pickOptions<LowerToLLVMPassOptions>(*this);
    OpPassManager passes(ModuleOp::getOperationName());
    addPlanningPasses(passes, options, PipelineStage::Schedule, PipelineStage::PlanBuffers);
    passes.addPass(createEmitPass(pickOptions<EmitPassOptions>(options)));
    return passes;
  }
};

} // namespace
} // namespace gk

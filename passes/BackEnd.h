// The passes between fusion and emission.

#ifndef GK_PASSES_BACKEND_H
#define GK_PASSES_BACKEND_H

#include "OptionTable.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

namespace gk {

/// Adds those of them that lie from `first` to `last`.
inline void addPlanningPasses(mlir::OpPassManager &passes, const LowerToLLVMPassOptions &options,
                              PipelineStage first, PipelineStage last) {
  auto includes = [&](PipelineStage stage) { return first <= stage && stage <= last; };
  if (includes(PipelineStage::Schedule)) {
    mlir::OpPassManager &ofFunctions = passes.nest<mlir::func::FuncOp>();
    ofFunctions.addPass(createChainPass(pickOptions<ChainPassOptions>(options)));
    ofFunctions.addPass(createSchedulePass(pickOptions<SchedulePassOptions>(options)));
  }
  if (includes(PipelineStage::PackConstants))
    passes.addPass(createPackConstantsPass(pickOptions<PackConstantsPassOptions>(options)));
  if (includes(PipelineStage::PlanBuffers))
    passes.addNestedPass<mlir::func::FuncOp>(
        createPlanBuffersPass(pickOptions<PlanBuffersPassOptions>(options)));
}

} // namespace gk

#endif // GK_PASSES_BACKEND_H

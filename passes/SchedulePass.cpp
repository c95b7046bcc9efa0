// --gk-schedule.

#include "MachinePass.h"
#include "Schedule/Schedule.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_SCHEDULEPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct SchedulePass : MachinePass<impl::SchedulePassBase<SchedulePass>> {
  using MachinePass::MachinePass;

  void runOnOperation() override {
    if (failed(scheduleKernels(getOperation(), machine)))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk

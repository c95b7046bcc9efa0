// --gk-schedule.

#include "Schedule/Schedule.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_SCHEDULEPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct SchedulePass : impl::SchedulePassBase<SchedulePass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    llvm::Expected<Machine> found = Machine::get(cpu, triple);
    if (!found)
      return emitError(UnknownLoc::get(context), llvm::toString(found.takeError()));
    machine = *found;
    return success();
  }

  void runOnOperation() override {
    if (failed(scheduleKernels(getOperation(), machine)))
      signalPassFailure();
  }

  Machine machine;
};

} // namespace
} // namespace gk

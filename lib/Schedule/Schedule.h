// Chooses each kernel's `gk.schedule`, and turns one into the steps that code generation obeys.

#ifndef GK_LIB_SCHEDULE_SCHEDULE_H
#define GK_LIB_SCHEDULE_SCHEDULE_H

#include "Contraction/PackedOperands.h"
#include "Step.h"

namespace gk {

/// Gives each kernel within `function` a complete schedule. What it has of one is kept.
mlir::LogicalResult scheduleKernels(mlir::Operation *function, const Machine &machine);

struct ScheduledKernel {
  /// Its buffers end with the temporaries that the steps need.
  KernelPlan plan;
  KernelSteps steps;
  /// With every field filled in.
  mlir::ArrayAttr schedule;
  /// The steps can be emitted only once there are none.
  llvm::SmallVector<OperandToPack, 1> operandsToPack;
};

/// Plans the kernel and applies its schedule, choosing whatever that leaves out. If the schedule
/// does not suit the kernel, that is an error at the kernel.
mlir::FailureOr<ScheduledKernel> applySchedule(KernelOp kernel, const Machine &machine,
                                               SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_SCHEDULE_SCHEDULE_H

// Some dynamic sizes call for another schedule altogether. A nest then has several versions, of
// which a call runs one.

#ifndef GK_LIB_CODEGEN_SCHEDULES_VERSIONS_H
#define GK_LIB_CODEGEN_SCHEDULES_VERSIONS_H

#include "Schedule.h"

namespace gk {

/// Lets `then` and `otherwise` append schedules, which run if `condition` is 1 and if it is 0.
void scheduleEither(const Extent &condition, KernelPlan &plan, Schedules &schedules,
                    llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise);

/// 1 if `axes` have exactly one point, and otherwise 0.
Extent hasOnePoint(const Nest &nest, AxisSet axes, SizeAnalysis &sizes);
/// The nest for calls in which they do.
Nest dropAxes(Nest nest, AxisSet axes, const SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_VERSIONS_H

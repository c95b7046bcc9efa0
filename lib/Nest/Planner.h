// Finds the loop nests that compute a kernel's results. Fusion asks whether there are any, and at
// what cost; code generation emits them.

#ifndef GK_LIB_NEST_PLANNER_H
#define GK_LIB_NEST_PLANNER_H

#include "NestBuilder.h"

#include <variant>

namespace gk {

/// Plans the kernel that stores `results`, computing the ops that are `inside` and loading the
/// rest.
std::variant<KernelPlan, Conflict> planKernel(mlir::ValueRange results,
                                              llvm::function_ref<bool(mlir::Operation *)> inside,
                                              SizeAnalysis &sizes);

/// Plans all the kernel's ops. One that is marked `gk.boundary` ends a nest.
std::variant<KernelPlan, Conflict> planKernel(KernelOp kernel, SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_NEST_PLANNER_H

// The least time that each kernel could take on this machine.

#ifndef GK_TOOLS_GKRUN_LIMITS_H
#define GK_TOOLS_GKRUN_LIMITS_H

#include "Common/Describe.h"
#include "Common/Model.h"

namespace gk::tool {

/// Measures the machine, and sets the limit of each kernel whose sizes are static.
void measureLimits(const Model &model, llvm::ArrayRef<KernelReport> kernels,
                   llvm::MutableArrayRef<KernelTime> times);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_LIMITS_H

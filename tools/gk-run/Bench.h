// Times calls.

#ifndef GK_TOOLS_GKRUN_BENCH_H
#define GK_TOOLS_GKRUN_BENCH_H

#include "Common/Clock.h"
#include "Common/Describe.h"
#include "Common/Model.h"
#include "gk/Engine/Call.h"

namespace gk::tool {

struct Timing {
  double medianMicroseconds, leastMicroseconds;
  int64_t calls;
};

/// Times whole calls. Now and then it resets the inputs that they overwrite to `originals`.
Timing timeCalls(Call &call, const Signature &signature, llvm::ArrayRef<Array> originals);

/// Each kernel's median time, from a second compilation that reports its progress.
std::vector<KernelTime> timeKernels(const Model &model, llvm::ArrayRef<Array> originals);

/// How many kernels one call launches. It lowers `fused`.
int64_t countLaunches(const Model &model, mlir::ModuleOp fused, llvm::ArrayRef<Array> originals);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_BENCH_H

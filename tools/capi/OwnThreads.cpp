// Replaces the runtime's parallel-for, so that libGraphKernelRuntime needs no OpenMP.

#include "Runtime/Pool.h"
#include "gk/Runtime/Threads.h"

#include <algorithm>

static void runOnOwnThreads(void *limit, GkTask task, void *closure, int64_t count,
                            int64_t maxThreads) {
  auto threads = std::min<int64_t>({reinterpret_cast<intptr_t>(limit), maxThreads, count});
  gk::runOnPool({task, closure, 0, count}, threads);
}

int gk::getDefaultThreadCount() { return countUsableCores(); }

GkContext gk::makeContext(int threads) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced.
  return {.parallelFor = runOnOwnThreads, .pool = reinterpret_cast<void *>(intptr_t{threads})};
}

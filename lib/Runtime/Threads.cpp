// The parallel-for on OpenMP.

#include "gk/Runtime/Threads.h"

#include <algorithm>

#include <omp.h>

namespace gk {

/// OpenMP keeps the threads, so `pool` is just their number.
static void parallelFor(void *pool, GkTask task, void *closure, int64_t count, int64_t maxThreads) {
  auto threads = std::min<int64_t>({reinterpret_cast<intptr_t>(pool), maxThreads, count});
  if (threads <= 1) {
    if (count > 0)
      task(closure, 0, count);
    return;
  }
#pragma omp parallel num_threads(threads) default(none) firstprivate(task, closure, count)
  {
    // The team may be smaller than asked for, as it is within another parallel region.
    int64_t team = omp_get_num_threads(), member = omp_get_thread_num();
    int64_t share = count / team, extra = count % team;
    int64_t begin = member * share + std::min(member, extra);
    task(closure, begin, begin + share + (member < extra));
  }
}

int getDefaultThreadCount() { return omp_get_max_threads(); }

GkContext makeContext(int threads) {
  if (threads <= 1)
    return {};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced.
  return {.parallelFor = parallelFor, .pool = reinterpret_cast<void *>(intptr_t{threads})};
}

} // namespace gk

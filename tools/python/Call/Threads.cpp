// Replaces the runtime's parallel-for, so that the package loads no OpenMP. Other packages bring
// their own, and a second one would fight the first for the cores, or abort the process.

#include "Threads.h"

#include "Pool.h"
#include "gk/Runtime/Threads.h"

#include <algorithm>
#include <cstdlib>

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

namespace gk::python {

// From PyTorch's stable C interface.
using TorchTask = void (*)(int64_t begin, int64_t end, void *closure);
using TorchFor = int32_t (*)(int64_t begin, int64_t end, int64_t grain, TorchTask, void *closure);
using TorchCount = int32_t (*)(uint32_t *threads);

static std::atomic<TorchFor> torchFor;
static std::atomic<TorchCount> countTorchThreads;

void useTorchThreads(void *library) {
  torchFor = reinterpret_cast<TorchFor>(dlsym(library, "torch_parallel_for"));
  countTorchThreads = reinterpret_cast<TorchCount>(dlsym(library, "torch_get_num_threads"));
}

// The pool is never destroyed, as its threads outlive every static object. A child has none of
// those threads, and GNU's OpenMP, which PyTorch may use, hangs there.
static Pool *pool = new Pool;
static bool isChild;
[[maybe_unused]] static const int forkHandler = pthread_atfork(nullptr, nullptr, [] {
  pool = new Pool;
  isChild = true;
});

static void parallelFor(void *limit, GkTask task, void *closure, int64_t count,
                        int64_t maxThreads) {
  auto threads = std::min<int64_t>({reinterpret_cast<intptr_t>(limit), maxThreads, count});
  if (uint32_t allowed = 1; countTorchThreads && countTorchThreads.load()(&allowed) == 0)
    threads = std::min<int64_t>(threads, allowed);
  Work work = {task, closure, 0, count};
  if (threads <= 1)
    return work.run();
  if (!torchFor || isChild)
    return pool->run(work, threads);
  auto runPart = [](int64_t begin, int64_t end, void *whole) {
    const auto &work = *static_cast<Work *>(whole);
    work.task(work.closure, begin, end);
  };
  torchFor.load()(0, count, (count + threads - 1) / threads, runPart, &work);
}

} // namespace gk::python

int gk::getDefaultThreadCount() {
  const char *setting = std::getenv("OMP_NUM_THREADS");
  long count = setting ? std::strtol(setting, nullptr, 10) : 0;
  if (cpu_set_t cores; count <= 0)
    count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : maxThreadCount;
  return std::min<long>(count, maxThreadCount);
}

GkContext gk::makeContext(int threads) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced.
  return {.parallelFor = python::parallelFor, .pool = reinterpret_cast<void *>(intptr_t{threads})};
}

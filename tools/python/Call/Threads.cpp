// Replaces the runtime's parallel-for, so that the package loads no OpenMP. Other packages bring
// their own, and a second one would fight the first for the cores, or abort the process.

#include "Threads.h"

#include "Runtime/Pool.h"
#include "gk/Runtime/Threads.h"

#include <algorithm>
#include <atomic>

#include <dlfcn.h>
#include <pthread.h>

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

// GNU's OpenMP, which PyTorch may use, hangs in a child.
static bool isChild;
[[maybe_unused]] static const int forkHandler =
    pthread_atfork(nullptr, nullptr, [] { isChild = true; });

static void parallelFor(void *limit, GkTask task, void *closure, int64_t count,
                        int64_t maxThreads) {
  auto threads = std::min<int64_t>({reinterpret_cast<intptr_t>(limit), maxThreads, count});
  if (uint32_t allowed = 1; countTorchThreads && countTorchThreads.load()(&allowed) == 0)
    threads = std::min<int64_t>(threads, allowed);
  Work work = {task, closure, 0, count};
  if (threads <= 1 || !torchFor || isChild)
    return runOnPool(work, threads);
  auto runPart = [](int64_t begin, int64_t end, void *whole) {
    const auto &work = *static_cast<Work *>(whole);
    work.task(work.closure, begin, end);
  };
  torchFor.load()(0, count, (count + threads - 1) / threads, runPart, &work);
}

} // namespace gk::python

int gk::getDefaultThreadCount() { return countUsableCores(); }

GkContext gk::makeContext(int threads) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced.
  return {.parallelFor = python::parallelFor, .pool = reinterpret_cast<void *>(intptr_t{threads})};
}

// Each worker gets the same part of every kernel, so that it finds the data in its own cache.

#include "Pool.h"

#include "gk/Runtime/Threads.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include <pthread.h>
#include <sched.h>

namespace gk {

namespace {
class Pool {
public:
  void run(const Work &work, int64_t threads);

private:
  class alignas(64) Worker {
  public:
    [[noreturn]] void serve();
    void post(const Work &part);
    /// Runs the posted work, unless another thread has claimed it.
    void claim();
    void waitUntilIdle() const;

  private:
    enum class State : uint8_t { Idle, Posted, Claimed };
    std::atomic<State> state = State::Idle;
    Work work = {};
    std::mutex mutex;
    std::condition_variable posted;
  };

  void addWorker();

  std::mutex inUse;
  std::deque<Worker> workers;
};
} // namespace

/// Waking a thread takes longer than a small kernel, so it stays awake between calls in a loop.
constexpr std::chrono::milliseconds timeAwake(2);

void Pool::Worker::serve() {
  auto hasWork = [&] { return state == State::Posted; };
  while (true) {
    auto bedtime = std::chrono::steady_clock::now() + timeAwake;
    while (!hasWork() && std::chrono::steady_clock::now() < bedtime)
      std::this_thread::yield();
    if (!hasWork()) {
      std::unique_lock lock(mutex);
      // Unconditional: even if the caller has done the work by now, more is likely to follow.
      if (!hasWork())
        posted.wait(lock); // NOLINT(bugprone-spuriously-wake-up-functions)
    }
    claim();
  }
}

void Pool::Worker::post(const Work &part) {
  work = part;
  std::lock_guard lock(mutex);
  state = State::Posted;
  posted.notify_one();
}

void Pool::Worker::claim() {
  if (State expected = State::Posted; state.compare_exchange_strong(expected, State::Claimed)) {
    work.run();
    state = State::Idle;
  }
}

void Pool::Worker::waitUntilIdle() const {
  while (state != State::Idle)
    std::this_thread::yield();
}

void Pool::addWorker() {
  Worker &worker = workers.emplace_back();
  try {
    std::thread(&Worker::serve, &worker).detach();
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): the caller claims its work.
  }
}

void Pool::run(const Work &work, int64_t threads) {
  std::unique_lock lock(inUse, std::try_to_lock);
  if (!lock)
    return work.run();
  int64_t helpers = threads - 1, count = work.end - work.begin;
  auto getPart = [&](int64_t index) -> Work {
    auto getStart = [&](int64_t part) {
      return work.begin + count / threads * part + std::min(part, count % threads);
    };
    return {work.task, work.closure, getStart(index), getStart(index + 1)};
  };
  while (std::ssize(workers) < helpers)
    addWorker();
  for (int64_t i = 0; i < helpers; ++i)
    workers[i].post(getPart(i + 1));
  getPart(0).run();
  // A worker may be asleep still, or have lost its core.
  for (int64_t i = 0; i < helpers; ++i)
    workers[i].claim();
  for (int64_t i = 0; i < helpers; ++i)
    workers[i].waitUntilIdle();
}

void runOnPool(const Work &work, int64_t threads) {
  // It is never destroyed, as its threads outlive every static object. A child has none of them.
  static Pool *pool = new Pool;
  [[maybe_unused]] static const int handler =
      pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
  if (threads <= 1)
    return work.run();
  pool->run(work, threads);
}

int countUsableCores() {
  const char *setting = std::getenv("OMP_NUM_THREADS");
  long count = setting ? std::strtol(setting, nullptr, 10) : 0;
#if defined(__linux__)
  if (cpu_set_t cores; count <= 0 && sched_getaffinity(0, sizeof cores, &cores) == 0)
    count = CPU_COUNT(&cores);
#endif
  return std::clamp<long>(count > 0 ? count : std::thread::hardware_concurrency(), 1,
                          maxThreadCount);
}

} // namespace gk

// The threads that run kernels when PyTorch's are not there.

#ifndef GK_TOOLS_PYTHON_CALL_POOL_H
#define GK_TOOLS_PYTHON_CALL_POOL_H

#include "gk/Runtime/ABI.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace gk::python {

struct Work {
  void run() const {
    if (begin < end)
      task(closure, begin, end);
  }

  GkTask task;
  void *closure;
  int64_t begin, end;
};

/// It starts threads as it needs them, and never ends them.
class Pool {
public:
  /// Shares the work among the caller and `threads - 1` others. While another caller has the pool,
  /// this one works alone.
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

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_CALL_POOL_H

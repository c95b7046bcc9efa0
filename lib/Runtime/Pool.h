// Threads for the libraries that must not load OpenMP.

#ifndef GK_LIB_RUNTIME_POOL_H
#define GK_LIB_RUNTIME_POOL_H

#include "gk/Runtime/ABI.h"

namespace gk {

struct Work {
  void run() const {
    if (begin < end)
      task(closure, begin, end);
  }

  GkTask task;
  void *closure;
  int64_t begin, end;
};

/// Shares the work among the caller and `threads - 1` others, which are started when they are first
/// needed, and never end. While another caller has them, this one works alone.
void runOnPool(const Work &work, int64_t threads);

/// OMP_NUM_THREADS, or else the number of cores that the process may use.
int countUsableCores();

} // namespace gk

#endif // GK_LIB_RUNTIME_POOL_H

// The parallel-for on OpenMP.

#ifndef GK_RUNTIME_THREADS_H
#define GK_RUNTIME_THREADS_H

#include "gk/Runtime/ABI.h"

namespace gk {

/// The most threads that a user may ask for. OpenMP aborts when it cannot start one.
constexpr int maxThreadCount = 1024;

/// One for each core that the process may use, unless OMP_NUM_THREADS says otherwise.
int getDefaultThreadCount();

/// A context without constants, whose parallel-for gives one contiguous range to each of at most
/// `threads` OpenMP threads. The ranges' lengths differ by at most 1. It owns nothing.
GkContext makeContext(int threads = getDefaultThreadCount());

} // namespace gk

#endif // GK_RUNTIME_THREADS_H

// Giving memory back to the system.

#ifndef GK_LIB_RUNTIME_PAGES_H
#define GK_LIB_RUNTIME_PAGES_H

#include <cstddef>
#include <memory>

#include <sys/mman.h>
#include <unistd.h>

namespace gk {

/// For a block that is about to be freed for a larger one: malloc would keep its pages, in a hole
/// that no later size fits.
inline void dropPages(void *memory, size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE);
  if (std::align(page, page, memory, bytes))
    madvise(memory, bytes / page * page, MADV_DONTNEED);
}

} // namespace gk

#endif // GK_LIB_RUNTIME_PAGES_H

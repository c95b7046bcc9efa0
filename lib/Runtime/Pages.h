// Giving memory back to the system.

#ifndef GK_LIB_RUNTIME_PAGES_H
#define GK_LIB_RUNTIME_PAGES_H

#include <cstddef>
#include <memory>

#include <sys/mman.h>
#include <unistd.h>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace gk {

/// For a block that is about to be freed for a larger one: malloc would keep its pages, in a hole
/// that no later size fits.
inline void dropPages(void *memory, size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE);
  if (std::align(page, page, memory, bytes))
    madvise(memory, bytes / page * page, MADV_DONTNEED);
}

/// For those that glibc keeps within its arenas. Other C libraries have no such call.
inline void dropFreedPages() {
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
}

} // namespace gk

#endif // GK_LIB_RUNTIME_PAGES_H

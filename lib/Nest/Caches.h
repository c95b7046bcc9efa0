// The caches of each model of processor.

#ifndef GK_LIB_NEST_CACHES_H
#define GK_LIB_NEST_CACHES_H

#include "llvm/ADT/StringRef.h"

namespace gk {

/// The bytes of data cache that one core has. The defaults serve models that are not listed.
struct Caches {
  int64_t first = 32 << 10, second = 512 << 10;
  /// The bytes of a kernel from which its loops gain by prefetching.
  int64_t prefetchedFrom = 1 << 20;
};

/// By LLVM's name of the model, and never by asking the host: one name gives one code anywhere.
Caches findCaches(llvm::StringRef cpu);

} // namespace gk

#endif // GK_LIB_NEST_CACHES_H

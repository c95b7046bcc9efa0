// Emits the prefetches that a step asks for.

#ifndef GK_LIB_CODEGEN_EMIT_PREFETCH_H
#define GK_LIB_CODEGEN_EMIT_PREFETCH_H

#include "Point.h"
#include "Schedule/Prefetching.h"

namespace gk {

/// 1 if the nest has `least` points or more, and otherwise 0.
Int hasPoints(Code &code, const Nest &nest, int64_t least);

/// Emits loops, telling them whether to prefetch. If only run time tells, they exist twice.
void withAndWithoutPrefetches(Code &code, const Nest &nest, const Prefetching &prefetching,
                              llvm::function_ref<void(bool)> emitLoops);

void prefetchStreams(Point &point, const Prefetching &prefetching, bool reads = true,
                     bool writes = true);

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_PREFETCH_H

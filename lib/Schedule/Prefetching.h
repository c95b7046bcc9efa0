// Keeps more lines in flight than the processor's own prefetcher does.

#ifndef GK_LIB_SCHEDULE_PREFETCHING_H
#define GK_LIB_SCHEDULE_PREFETCHING_H

#include "Fields.h"

namespace gk {

struct Prefetching {
  /// An access that walks through a large buffer once.
  struct Stream {
    BufferId buffer;
    Index index;
    bool isWritten;
  };

  /// Finds the streams.
  void find(const Nest &nest, const Scheduler &scheduler);

  /// The bytes of streams from which to prefetch: what the nearer caches hold needs no help.
  /// For static sizes that is `always` or `never`.
  int64_t chooseThreshold(const Nest &nest) const;
  /// The same for loops that would exist twice, with and without. A long body hides a needless
  /// prefetch. A short one is cheap to have twice, and would lose as much to a test in the loop.
  int64_t chooseLoopThreshold(const KernelStep &step) const;
  /// The same threshold in points of the nest.
  int64_t toPoints(int64_t bytes) const;
  /// Settles `aheadBytes`, and gives the field `prefetch_bytes`.
  Fields::Number settleDistance(Fields &fields, Fields::Number given);

  llvm::SmallVector<Stream, 0> streams;
  double bytesPerPoint = 0;
  int64_t cacheBytes = 0;
  /// The nest prefetches if it has so many points.
  int64_t fromPoints = SizeRange::infinity;
  int64_t aheadBytes = 0;
};

} // namespace gk

#endif // GK_LIB_SCHEDULE_PREFETCHING_H

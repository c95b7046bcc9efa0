// A prefetch may name any address, so none is guarded.

#include "Prefetch.h"

using namespace mlir;
using namespace gk;

Int gk::hasPoints(Code &code, const Nest &nest, int64_t least) {
  if (least == 0 || least == SizeRange::infinity)
    return least == 0 ? 1 : 0;
  return smaller(code.evaluate(nest.countPoints(~AxisSet(0))) / least, 1);
}

void gk::withAndWithoutPrefetches(Code &code, const Nest &nest, const Prefetching &prefetching,
                                  function_ref<void(bool)> emitLoops) {
  code.unlessZero(
      hasPoints(code, nest, prefetching.fromPoints), [&] { emitLoops(true); },
      [&] { emitLoops(false); });
}

void gk::prefetchStreams(Point &point, const Prefetching &prefetching, bool reads, bool writes) {
  // The whole vectors around a tail ask for nearly all its lines.
  if (point.lanes.isOpenTail())
    return;
  for (const auto &[buffer, index, isWritten] : prefetching.streams) {
    if (!(isWritten ? writes : reads))
      continue;
    Memory memory = point.getMemory(buffer, index);
    point.prefetch(memory, prefetching.aheadBytes / getElementBytes(memory.element), isWritten, 1);
  }
}

// When to prefetch, and how far ahead.

#include "Prefetching.h"

using namespace mlir;
using namespace gk;

void Prefetching::find(const Nest &nest, const Scheduler &scheduler) {
  const SizeAnalysis &sizes = scheduler.sizes;
  double points = sizes.estimate(nest.countPoints(~AxisSet(0))), bytes = 0;
  auto consider = [&](BufferId buffer, const Index &index, bool isWritten) {
    Extent touched = nest.countPoints(index.getAxes());
    if (8 * sizes.estimate(touched) < points || index.strides.back() == 0 ||
        (scheduler.isWithinTile && llvm::is_contained(scheduler.plan.links, buffer)))
      return;
    streams.push_back({buffer, index, isWritten});
    bytes += sizes.estimate(touched * getElementBytes(scheduler.plan.buffers[buffer].element));
  };
  for (const Node &node : nest.nodes)
    if (node.kind == Node::Kind::Load)
      consider(node.buffer, node.index, false);
  for (const Store &store : nest.stores)
    consider(store.buffer, store.index, true);
  cacheBytes = scheduler.machine.caches.prefetchedFrom;
  bytesPerPoint = bytes / std::max(points, 1.0);
}

int64_t Prefetching::toPoints(int64_t bytes) const {
  if (bytesPerPoint <= 0 || bytes == SizeRange::infinity)
    return SizeRange::infinity;
  if (bytes == 0)
    return 0;
  return static_cast<int64_t>(std::clamp(static_cast<double>(bytes) / bytesPerPoint, 1.0, 0x1p62));
}

int64_t Prefetching::chooseThreshold(const Nest &nest) const {
  int64_t least = toPoints(cacheBytes);
  Extent points = nest.countPoints(~AxisSet(0));
  if (least == SizeRange::infinity || (points.isStatic() && points.getConstant() < least))
    return SizeRange::infinity;
  return points.isStatic() ? 0 : cacheBytes;
}

int64_t Prefetching::chooseLoopThreshold(const KernelStep &step) const {
  int64_t bytes = chooseThreshold(step.nest);
  return step.widths.hasShortBody || bytes == SizeRange::infinity ? bytes : 0;
}

Fields::Number Prefetching::settleDistance(Fields &fields, Fields::Number given) {
  // Together the streams must leave most of the first-level cache alone.
  constexpr int64_t totalBytes = 8192;
  int64_t share = totalBytes / std::max<int64_t>(std::ssize(streams), 1) / cacheLine * cacheLine;
  aheadBytes = fields.number("prefetch_bytes", given, std::clamp<int64_t>(share, 256, 2048),
                             {cacheLine, 1 << 20});
  return keepIf(fromPoints != SizeRange::infinity, given, aheadBytes);
}

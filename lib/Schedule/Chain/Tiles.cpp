// A tile's links fill a quarter of the second-level cache. The rest is for what all tiles read,
// and for what passes through.

#include "Tiles.h"

#include "Nest/Chain.h"
#include "Nest/Contraction.h"

#include <cmath>

using namespace mlir;
using namespace gk;

/// Enough to share out evenly.
constexpr double leastTiles = 8;
/// More than a few cores' share of the last cache.
constexpr double farBytes = 16 << 20;
constexpr double productRows = 96;

/// At most `most` rows. A divisor makes every tile static, and threads come in pairs.
static int64_t chooseRows(int64_t extent, double outerTiles, int64_t most) {
  for (int64_t rows = most; 2 * rows >= most && rows > 0; --rows) {
    double tiles = outerTiles * static_cast<double>(llvm::divideCeilSigned(extent, rows));
    if (extent % rows == 0 && (tiles >= 4 * leastTiles || std::fmod(tiles, 2) == 0))
      return rows;
  }
  return llvm::divideCeilSigned(extent, llvm::divideCeilSigned(extent, most));
}

/// What each tile reads that the one before it has read too.
static double countRereadBytes(const Chain &chain, AxisId cut, const SizeAnalysis &sizes) {
  double bytes = 0;
  for (const Nest &nest : chain.nests)
    for (const Node &node : nest.nodes)
      if (node.readsMemory() && !(node.axes & axisBit(cut)))
        bytes += sizes.estimate(nest.countPoints(node.axes & ~(axisBit(cut) - 1)) *
                                getElementBytes(node.element));
  return bytes;
}

/// A narrower factor is first widened as a whole.
static bool needsTemporary(const Nest &nest) {
  std::optional<Contraction> product = Contraction::find(nest);
  return product && !product->hasBlocks &&
         (product->lhs.type != product->accumulator || product->rhs.type != product->accumulator);
}

std::optional<ChainTiles> gk::chooseChainTiles(const KernelPlan &plan, const Machine &machine,
                                               const SizeAnalysis &sizes) {
  Chain chain(plan);
  if (chain.shared.empty() || llvm::any_of(plan.nests, needsTemporary))
    return std::nullopt;
  Extent linkBytes;
  for (BufferId link : plan.links)
    linkBytes += plan.buffers[link].size * getElementBytes(plan.buffers[link].element);
  // As for a contraction's blocks, the next level serves a small cache.
  auto room = static_cast<double>(std::max<int64_t>(machine.caches.second / 2, 512 << 10));

  // The outermost axis of which one position is small enough.
  double bytes = sizes.estimate(linkBytes), tiles = 1;
  for (auto [axis, extent] : llvm::enumerate(chain.shared)) {
    // Links that would otherwise go to memory may take some of the last cache, if that spares the
    // tiles reading much again, as they do the keys and values of a long attention.
    double reread = countRereadBytes(chain, axis, sizes);
    double most = bytes > farBytes && reread > room / 2 ? std::clamp(3 * reread, room, farBytes / 4)
                                                        : room / 2;
    most = std::min(most, bytes / leastTiles);
    double length = sizes.estimate(extent), fitting = most / (bytes / tiles / length);
    // Unknown sizes may be far larger than their estimates, so no tile takes all of one.
    ArrayRef<Extent> inner = ArrayRef(chain.shared).drop_front(axis + 1);
    if (!inner.empty() && (fitting < 1 || !product(inner).isStatic())) {
      tiles *= length;
      continue;
    }
    // A product reads its other factor again for every so many rows anyway. So huge links get tiles
    // of that many, whatever cache those need.
    bool isAmortised =
        bytes > 4 * farBytes && reread > 0 && length * tiles >= leastTiles * productRows;
    fitting = isAmortised ? std::max(fitting, productRows) : fitting;
    if (fitting < 1)
      return std::nullopt;
    auto rows = static_cast<int64_t>(std::min(fitting, extent.isStatic() ? 65536.0 : 144.0));
    if (extent.isStatic())
      rows = chooseRows(extent.getConstant(), tiles, std::min(rows, extent.getConstant()));
    tiles *= std::ceil(length / static_cast<double>(rows));
    reread = extent == rows || isAmortised ? 0 : reread;
    Extent outer = product(ArrayRef(chain.shared).take_front(axis + 1));
    bool isStatic = linkBytes.divideExactly(outer)->isStatic();
    // A call of few rows would be one tile, on one thread. Only links that grow faster than the
    // rows are worth that risk.
    if (isStatic &&
        llvm::none_of(ArrayRef(chain.shared).take_front(axis + 1), std::mem_fn(&Extent::isStatic)))
      return std::nullopt;
    return ChainTiles{static_cast<int64_t>(axis), rows,
                      2 * bytes - tiles * reread * (reread <= room ? 0.25 : 1), isStatic};
  }
  return std::nullopt;
}

// Chooses the tiles of a chain, and says what it gains by them.

#ifndef GK_LIB_SCHEDULE_CHAIN_TILES_H
#define GK_LIB_SCHEDULE_CHAIN_TILES_H

#include "Analysis/SizeAnalysis.h"
#include "Nest/Machine.h"
#include "Nest/Nest.h"

namespace gk {

struct ChainTiles {
  /// As in `#gk.chain`.
  int64_t axis, rows;
  /// The bytes that no longer pass through the outer caches, less those that now do.
  double savedBytes;
  /// Whether the types alone give the size of a tile.
  bool isStatic;
};

/// Nothing, if the plan's nests cannot run tile by tile, or not on enough threads.
std::optional<ChainTiles> chooseChainTiles(const KernelPlan &plan, const Machine &machine,
                                           const SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CHAIN_TILES_H

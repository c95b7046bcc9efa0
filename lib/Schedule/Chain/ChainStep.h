// A kernel whose nests run tile by tile. A unit is one tile, which passes through all of them.

#ifndef GK_LIB_SCHEDULE_CHAIN_CHAINSTEP_H
#define GK_LIB_SCHEDULE_CHAIN_CHAINSTEP_H

#include "Nest/Chain.h"
#include "Schedule/Scheduler.h"

namespace gk {

/// Its nest has no nodes, and the shared axes up to the one that is cut.
struct ChainStep : StepOfKind<KernelStep::Kind::Chain> {
  using StepOfKind::StepOfKind;

  /// The positions of the last axis in a tile.
  int64_t rows;
  /// In the nests of `steps`: the tile's start on each axis, and its length on the last. Each is a
  /// number or one symbol.
  Extents starts;
  Extent length;
  /// Each link, and the elements of it that a tile has.
  llvm::SmallVector<std::pair<BufferId, Extent>, 2> links;
  /// Those of one tile.
  KernelSteps steps;
};

/// Calls `applyNests` with the plan's nests cut down to one tile, and puts the steps that it adds
/// within one step. `given` is the kernel's `gk.chain`.
void applyChain(mlir::Attribute given, Scheduler &scheduler,
                llvm::function_ref<void(llvm::ArrayRef<Nest>)> applyNests);

/// The steps, with those of a chain in its place.
llvm::SmallVector<const KernelStep *> listPlainSteps(const KernelSteps &steps);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CHAIN_CHAINSTEP_H

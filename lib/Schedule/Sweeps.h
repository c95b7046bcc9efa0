// Orders the work of a nest whose reductions depend on each other into passes over the reduced
// axes.

#ifndef GK_LIB_SCHEDULE_SWEEPS_H
#define GK_LIB_SCHEDULE_SWEEPS_H

#include "Nest/Nest.h"

namespace gk {

/// One pass over the reduced axes, and what follows it for each kept point.
struct Sweep {
  llvm::SmallVector<NodeId> reductions;
  llvm::SmallVector<Store, 2> stores;
  /// Values that this sweep computes and that cost later ones more to compute again than to load.
  llvm::SmallVector<NodeId> worthKeeping;
  /// Its work for each vector, if everything worth keeping is kept.
  double cycles = 0;

  /// What later sweeps need that comes of the reductions.
  llvm::SmallVector<NodeId> conclusions;
  llvm::SmallVector<Store, 2> keptStores;
};

llvm::SmallVector<Sweep, 0> planSweeps(const Nest &nest);

} // namespace gk

#endif // GK_LIB_SCHEDULE_SWEEPS_H

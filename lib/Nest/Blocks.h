// Cuts a nest's axes into blocks.

#ifndef GK_LIB_NEST_BLOCKS_H
#define GK_LIB_NEST_BLOCKS_H

#include "Nest.h"

namespace gk {

/// Outermost first.
llvm::SmallVector<AxisId> listAxes(AxisSet set);

/// Sizes for blocks of at most `budget` points of `set`, filled from the innermost axis outwards.
/// Other axes get 0. An axis of unknown extent takes all that is left.
llvm::SmallVector<int64_t> chooseBlocks(const Nest &nest, AxisSet set, int64_t budget);

} // namespace gk

#endif // GK_LIB_NEST_BLOCKS_H

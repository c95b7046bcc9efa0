// The tiles of a contraction follow from its microkernel, and its blocks from the caches.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_BLOCKING_H
#define GK_LIB_SCHEDULE_CONTRACTION_BLOCKING_H

#include "Roles.h"
#include "Schedule/Fields.h"

namespace gk {

/// The field `tiles`: what is given, if that is accepted, and otherwise what is best.
llvm::SmallVector<TileShape> settleTiles(llvm::ArrayRef<TileShape> given, const Roles &roles,
                                         const Microkernel &microkernel, Panels panels,
                                         const Scheduler &scheduler, Fields &fields);

/// The same for the blocks, around panels of `width` columns.
ContractionBlocks settleBlocks(ContractionAttr given, const Roles &roles,
                               const Microkernel &microkernel, Panels panels, int64_t width,
                               const Scheduler &scheduler, Fields &fields);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_BLOCKING_H

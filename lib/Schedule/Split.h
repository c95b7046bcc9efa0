// A reduction with few results is split into fixed chunks and a combining step, so that threads can
// share it. The chunks depend on the shape alone.

#ifndef GK_LIB_SCHEDULE_SPLIT_H
#define GK_LIB_SCHEDULE_SPLIT_H

#include "Scheduler.h"

namespace gk {

/// The fewest terms that are worth a chunk.
int64_t findLeastChunk(const Nest &nest, const SizeAnalysis &sizes);

mlir::Attribute applySplit(Nest nest, SplitAttr given, Scheduler &scheduler);

} // namespace gk

#endif // GK_LIB_SCHEDULE_SPLIT_H

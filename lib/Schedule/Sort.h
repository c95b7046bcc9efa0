// Sorts. Each row is merged from blocks that are sorted in registers. If only its first elements
// are wanted, those that can no longer be among them are dropped as they are read.

#ifndef GK_LIB_SCHEDULE_SORT_H
#define GK_LIB_SCHEDULE_SORT_H

#include "Scheduler.h"

namespace gk {

/// It sorts *entries*, each an element's key and its index. No two are equal, so any way to sort
/// them is stable.
struct SortStep : StepOfKind<KernelStep::Kind::Sort> {
  /// The most elements that are read before the entries may be sorted and cut down.
  static constexpr int64_t longestChunk = 1024;

  using StepOfKind::StepOfKind;

  /// Along a row.
  VectorLoop loop;
  /// The entries that are sorted in registers.
  int64_t block;
  /// The most units of work.
  int64_t parts;
  /// A buffer of i64 for each word of an entry. A key of up to 32 bits shares one with its index.
  /// Each part has two lists in it, of `room` entries each, and merges from one into the other.
  llvm::SmallVector<BufferId, 2> words;
  Extent room;
};

extern const ScheduleFamily sortFamily;

} // namespace gk

#endif // GK_LIB_SCHEDULE_SORT_H

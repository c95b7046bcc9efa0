// Scatters. Each element takes its updates in their order, whichever schedule applies them.

#ifndef GK_LIB_SCHEDULE_SCATTER_H
#define GK_LIB_SCHEDULE_SCATTER_H

#include "Scheduler.h"

namespace gk {

/// The temporaries through which one step tells the next which rows get many updates.
struct Census {
  /// They have room to be filled in whole vectors of so many entries.
  static constexpr int64_t fillStep = 32;

  /// A row with more is crowded.
  int64_t fewUpdates;
  Extent leastCounts;
  /// The updates of each row, up to one too many. Rows that share a place only seem more crowded.
  BufferId counts;
  /// A hash table of the rows that seem crowded. The state of each is its slot, or else -1 less
  /// the count of its updates. Place 0 is outside the table, and stands for every other row.
  BufferId keys, states;
  /// For each update, its row's place.
  BufferId places;
  /// The number of slots, and the row of each.
  BufferId slotCount, rows;
};

/// The reduced axes count the updates, and the kept axes run along a row.
struct ScatterStep : StepOfKind<KernelStep::Kind::Scatter> {
  enum class Job : uint8_t {
    Update,          ///< Updates go straight into the target.
    UpdateAllWide,   ///< Every row has a slot for a wide total.
    FindCrowdedRows, ///< Fills in the census.
    UpdateCrowded,   ///< Only the crowded rows have slots.
  };
  using StepOfKind::StepOfKind;

  Job job;
  VectorLoop loop;
  int64_t mostParts;
  /// For each part of the wide totals, a buffer with a row for each slot.
  llvm::SmallVector<BufferId, 2> slots;
  Census census;
};

extern const ScheduleFamily scatterFamily;

} // namespace gk

#endif // GK_LIB_SCHEDULE_SCATTER_H

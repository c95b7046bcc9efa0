// The limits and thresholds that are the same for every kernel, and so in no attribute.

#ifndef GK_LIB_SCHEDULE_TUNING_H
#define GK_LIB_SCHEDULE_TUNING_H

#include "Nest/Machine.h"

namespace gk {

/// The most terms that a lane adds in a run, and the runs that are added before a compensated
/// total takes them. docs/numerics.md promises both.
constexpr int64_t maxTermsInRun = 512, runsInTotal = 64;

/// The scratch in which values wait for a reduction's next sweep.
constexpr int64_t maxKeptBytes = 128 << 10;
/// A load stalls on a masked store that it overlaps, so shorter rows of those values are padded.
constexpr int64_t leastUnpaddedRow = 512;
/// So few totals of rows are finished faster one by one than under masks.
constexpr int64_t fewTotals = 4;

/// The scratch through which a tile's operands pass as they are transposed.
constexpr int64_t maxStagedBytes = 64 << 10;
/// Fewer rows are transposed faster strip by strip.
constexpr int64_t leastRowsForSquares = 41;
/// The side of the largest square that is transposed in registers.
inline int64_t getLongestSide(const Machine &machine) { return machine.vectorRegisters / 2; }

/// The elements of a row for each thread of a scatter. For shorter rows, reading the indices is
/// most of the work, and no thread would be spared it.
constexpr int64_t scatteredElementsPerPart = 16;

} // namespace gk

#endif // GK_LIB_SCHEDULE_TUNING_H

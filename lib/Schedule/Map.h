// Nests without a reduction: the map schedule, and the tile schedule for operands that disagree on
// the inner axis.

#ifndef GK_LIB_SCHEDULE_MAP_H
#define GK_LIB_SCHEDULE_MAP_H

#include "Prefetching.h"

namespace gk {

struct MapStep : StepOfKind<KernelStep::Kind::Map> {
  using StepOfKind::StepOfKind;

  VectorLoop loop;
  /// A whole number of vectors.
  int64_t unitPoints;
  Prefetching prefetching;
};

struct TileStep : StepOfKind<KernelStep::Kind::Tile> {
  using StepOfKind::StepOfKind;

  /// Along a tile's columns.
  VectorLoop loop;
  AxisId rowAxis;
  int64_t rows, columns;
  int64_t tilesPerUnit;
  Prefetching prefetching;
};

extern const ScheduleFamily mapFamily;

/// Whether vectors along `inner` cannot reach the index, but vectors along `cross` can.
bool runsAcross(const Index &index, AxisId inner, AxisId cross, const SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_SCHEDULE_MAP_H

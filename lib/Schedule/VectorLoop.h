// How long a nest's vectors are, and which of its points their lanes stand for.

#ifndef GK_LIB_SCHEDULE_VECTORLOOP_H
#define GK_LIB_SCHEDULE_VECTORLOOP_H

#include "Nest/Machine.h"
#include "Nest/Nest.h"
#include "Nest/Rounding.h"

namespace gk {

/// The lanes of one register of a nest's widest element, and of the vectors in its main loops.
/// Those are several registers long where that hides latency.
struct Widths {
  Widths(const Nest &nest, const Machine &machine);
  int64_t native, wide;
  bool hasShortBody;
};

/// The longest vectors that keep the nest's code and stack small, on any processor.
int64_t findMostLanes(const Nest &nest);

/// So many positions of one axis, within a vector.
struct LaneSpan {
  AxisId axis;
  int64_t count;
};
/// Innermost first.
using LaneSpans = llvm::SmallVector<LaneSpan, 2>;

AxisSet getSpannedAxes(const LaneSpans &spans);
int64_t countSpannedPoints(const LaneSpans &spans);
/// How far each point lies from the first, if the strides are static.
std::optional<llvm::SmallVector<int64_t>> getLaneOffsets(const LaneSpans &spans,
                                                         const Index &index);
/// Whether the points lie so close together that whole vectors and a shuffle can reach them.
bool areLanesCompact(const LaneSpans &spans, const Index &index);

/// How a loop walks one axis in vectors.
struct VectorLoop {
  AxisId axis;
  /// Positions for each vector: in the main loop, and in a tail of unknown length.
  int64_t step, tailStep;
  /// Short axes that each position takes in whole.
  LaneSpans within;
  /// Whether the body may run twice on a point, so that a tail can be a whole vector that reaches
  /// back over its neighbour.
  bool mayRepeat = false;

  /// Those of a vector with this many positions.
  LaneSpans getSpans(int64_t positions) const;
  AxisSet getAxes() const { return getSpannedAxes(getSpans(step)); }
  int64_t countPoints() const { return countSpannedPoints(getSpans(step)); }
  int64_t countLanes() const { return roundUpToPowerOfTwo(countPoints()); }
};

/// Walks `axis` in vectors no longer than it needs.
VectorLoop walkAxis(const Nest &nest, AxisId axis, int64_t lanes, const Widths &widths);
/// The loops that can walk the nest's last axis, its last two, and so on within `axes`, with
/// several short rows to a vector.
llvm::SmallVector<VectorLoop, 2> listInnermostLoops(const Nest &nest, AxisSet axes,
                                                    const Widths &widths);
/// How many axes a vector should span: rows share one only if they would leave lanes idle.
int64_t chooseVectorAxes(llvm::ArrayRef<VectorLoop> loops, const Widths &widths);
/// Whether every access stays compact in the vectors of a loop that spans several axes.
bool canShareVectors(const Nest &nest, const VectorLoop &loop);

/// Only AVX-512 masks a move for nothing.
inline bool prefersOverlappingTails(const Machine &machine) { return !machine.hasAvx512; }

} // namespace gk

#endif // GK_LIB_SCHEDULE_VECTORLOOP_H

// The window schedule: a reduction of few terms, which neighbouring results partly share.

#ifndef GK_LIB_SCHEDULE_WINDOW_H
#define GK_LIB_SCHEDULE_WINDOW_H

#include "Scheduler.h"

namespace gk {

/// Vectors run along the nest's last axis.
struct WindowStep : StepOfKind<KernelStep::Kind::Window> {
  using StepOfKind::StepOfKind;

  NodeId total;
  /// The kept axis along which a tile lies, and the reduced axis that is unrolled.
  AxisId positionAxis, tapAxis;
  VectorLoop loop;
  int64_t positions, unitPoints;
};

/// Whether the nest can have this schedule, and its windows overlap or are padded.
bool prefersWindows(const Nest &nest, const Machine &machine);

mlir::Attribute applyWindows(Nest nest, WindowAttr given, Scheduler &scheduler);

} // namespace gk

#endif // GK_LIB_SCHEDULE_WINDOW_H

// Scans. The reduced axes run in order, either across the lanes or along them.

#ifndef GK_LIB_SCHEDULE_SCAN_H
#define GK_LIB_SCHEDULE_SCAN_H

#include "Scheduler.h"

namespace gk {

struct ScanStep : StepOfKind<KernelStep::Kind::Scan> {
  using StepOfKind::StepOfKind;

  VectorLoop loop;
  bool hasWideTotal;
  /// Points if the lanes run along a scan, and otherwise scans.
  int64_t unit;
};

extern const ScheduleFamily scanFamily;

} // namespace gk

#endif // GK_LIB_SCHEDULE_SCAN_H

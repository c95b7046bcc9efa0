// Chooses among the schedules of a reduction.

#ifndef GK_LIB_SCHEDULE_REDUCTION_H
#define GK_LIB_SCHEDULE_REDUCTION_H

#include "Scheduler.h"

namespace gk {

extern const ScheduleFamily reductionFamily;

/// If each reduction of the nest has one term, this makes a map of it.
void dropTrivialReductions(Nest &nest, const SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_SCHEDULE_REDUCTION_H

// The schedules of matrix products and convolutions.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_FAMILY_H
#define GK_LIB_SCHEDULE_CONTRACTION_FAMILY_H

#include "Schedule/Scheduler.h"

namespace gk {

extern const ScheduleFamily contractionFamily;

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_FAMILY_H

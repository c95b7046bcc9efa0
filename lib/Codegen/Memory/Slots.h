// Shares the workspace out.

#ifndef GK_LIB_CODEGEN_MEMORY_SLOTS_H
#define GK_LIB_CODEGEN_MEMORY_SLOTS_H

#include "BufferPlan.h"

namespace gk {

/// Gives a slot to whatever has no place yet. Tensors that are not needed together share one, but
/// the slots that the plan already names are left to those who have them.
void assignSlots(BufferPlan &plan);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_SLOTS_H

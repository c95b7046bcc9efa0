// Lays a constant factor of a matrix product out in the order in which the microkernel reads it.

#ifndef GK_LIB_CODEGEN_SCHEDULES_PACKING_H
#define GK_LIB_CODEGEN_SCHEDULES_PACKING_H

#include "Fusion/Nest.h"

namespace gk {

/// Whether `packConstant` can take this load.
bool isPackable(const Node &load, const Nest &nest, const KernelPlan &plan);

/// Copies what `load` reads into a new constant, as panels of `width` positions of the axis
/// `columns`, each a row for every point of the reduced axes. The last panel is filled with zeros.
/// Then `load` gives the start of a row, at a column that starts a panel.
void packConstant(Node &load, const Nest &nest, AxisId columns, int64_t width, KernelPlan &plan);

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_PACKING_H

// The layout in which a microkernel reads a constant factor from start to end.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_PACKING_H
#define GK_LIB_SCHEDULE_CONTRACTION_PACKING_H

#include "ContractionStep.h"

namespace gk {

/// Whether a packed copy can take the place of the buffer that this factor reads.
bool isPackable(const Node &load, const Nest &nest, const KernelPlan &plan);

/// Panels of `width` positions of the axis `columns`, each with a row for every point of the
/// reduced axes. It makes `load` give the start of a row, at a column that starts a panel.
PackingAttr packPanels(Node &load, const Nest &nest, AxisId columns, int64_t width,
                       const Microkernel &microkernel);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_PACKING_H

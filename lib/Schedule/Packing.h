// Lays a constant factor of a matrix product out in the order in which the microkernel reads it.

#ifndef GK_LIB_SCHEDULE_PACKING_H
#define GK_LIB_SCHEDULE_PACKING_H

#include "Nest/Nest.h"

#include <map>

namespace gk {

/// Whether a `Packer` can take this load.
bool isPackable(const Node &load, const Nest &nest, const KernelPlan &plan);

class Packer {
public:
  /// Copies what `load` reads into a new constant, as panels of `width` positions of the axis
  /// `columns`, each a row for every point of the reduced axes. The last panel is filled with
  /// zeros. Then `load` gives the start of a row, at a column that starts a panel.
  void pack(Node &load, const Nest &nest, AxisId columns, int64_t width, KernelPlan &plan);

private:
  /// By source and layout, so that layers that share a weight share its copy.
  std::map<std::pair<const void *, std::vector<int64_t>>, mlir::ElementsAttr> copies;
};

} // namespace gk

#endif // GK_LIB_SCHEDULE_PACKING_H

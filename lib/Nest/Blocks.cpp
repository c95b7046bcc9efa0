// Blocks fill from the innermost axis, which is the one that lies in order in memory.

#include "Blocks.h"

using namespace mlir;
using namespace gk;

SmallVector<AxisId> gk::listAxes(AxisSet set) {
  SmallVector<AxisId> axes;
  for (; set != 0; set &= set - 1)
    axes.push_back(std::countr_zero(set));
  return axes;
}

SmallVector<int64_t> gk::chooseBlocks(const Nest &nest, AxisSet set, int64_t budget) {
  SmallVector<int64_t> sizes(nest.axes.size());
  for (SmallVector<AxisId> axes = listAxes(set); AxisId axis : llvm::reverse(axes)) {
    const Extent &extent = nest.axes[axis].extent;
    sizes[axis] = extent.isStatic() ? std::clamp<int64_t>(extent.getConstant(), 1, budget) : budget;
    budget /= sizes[axis];
  }
  return sizes;
}

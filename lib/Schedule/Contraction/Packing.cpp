// Scheduling only says what the layout is. PackConstants.cpp makes the copy.

#include "Packing.h"

#include "Nest/Blocks.h"

using namespace mlir;
using namespace gk;

static int64_t countReads(const KernelPlan &plan, BufferId buffer) {
  int64_t count = 0;
  for (const Nest &nest : plan.nests)
    count += llvm::count_if(
        nest.nodes, [&](const Node &node) { return node.readsMemory() && node.buffer == buffer; });
  return count;
}

bool gk::isPackable(const Node &load, const Nest &nest, const KernelPlan &plan) {
  const Buffer &buffer = plan.buffers[load.buffer];
  if (!buffer.isConstant || countReads(plan, load.buffer) != 1)
    return false;
  // Windows of a constant would grow it many times.
  Extent points = nest.countPoints(load.axes | nest.getReducedAxes());
  return points.isStatic() && points.getConstant() <= buffer.size.getConstant() &&
         load.index.offset.isStatic() &&
         llvm::all_of(load.index.strides, std::mem_fn(&Extent::isStatic));
}

PackingAttr gk::packPanels(Node &load, const Nest &nest, AxisId columns, int64_t width,
                           const Microkernel &microkernel) {
  AxisSet reduced = nest.getReducedAxes(), batch = load.axes & ~reduced & ~axisBit(columns);
  SmallVector<int64_t> sizes, strides, tiles;
  for (AxisSet axes : {batch, axisBit(columns), reduced})
    for (AxisId axis : listAxes(axes)) {
      sizes.push_back(nest.axes[axis].extent.getConstant());
      strides.push_back(load.index.strides[axis].getConstant());
      tiles.push_back(axis == columns ? width : 1);
    }
  tiles.back() = microkernel.interleavedTerms;
  auto packing = PackingAttr::get(load.element.getContext(), load.index.offset.getConstant(), sizes,
                                  strides, tiles);

  Extent terms = nest.countPoints(reduced);
  Extent matrixSize = terms * roundUp(nest.axes[columns].extent.getConstant(), width);
  load.index = nest.getRowMajorIndex(batch) * matrixSize + nest.getRowMajorIndex(reduced) * width;
  load.index.strides[columns] = terms;
  return packing;
}

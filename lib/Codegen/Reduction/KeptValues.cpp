// An output is the best place to keep a value, since it must come into the cache anyway.

#include "KeptValues.h"

#include "Nest/Blocks.h"
#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

int64_t gk::countScratchPoints(const ReductionStep &step, const KernelPlan &plan) {
  int64_t bytes = 0;
  bool outputsSuffice = true;
  for (const Sweep &sweep : step.sweeps)
    for (NodeId node : sweep.worthKeeping) {
      bytes += getElementBytes(step.nest.nodes[node].element);
      outputsSuffice &= llvm::any_of(step.sweeps.back().stores, [&](const Store &store) {
        return canKeepIn(store, step.nest.nodes[node].element, step, plan);
      });
    }
  return outputsSuffice ? 0 : maxKeptBytes / bytes;
}

bool gk::canKeepIn(const Store &store, Type element, const ReductionStep &step,
                   const KernelPlan &plan) {
  const Buffer &output = plan.buffers[store.buffer];
  return getElementBytes(output.element) == getElementBytes(element) && !output.isInPlace &&
         store.index.strides[step.loop.getSpans(1).front().axis] == 1;
}

Index gk::getPaddedIndex(const ReductionStep &step, SizeAnalysis &sizes) {
  Index index = Index::zero(step.nest.axes.size());
  Extent count = 1;
  for (SmallVector<AxisId> axes = listAxes(step.nest.getReducedAxes());
       AxisId axis : llvm::reverse(axes)) {
    index.strides[axis] = count;
    count *= step.nest.axes[axis].extent;
    if (axis == step.loop.axis)
      count = sizes.countBlocks(count, step.widths.native) * step.widths.native;
  }
  index.strides[step.batchAxis] = count;
  return index;
}

// What follows from a nest alone.

#include "Step.h"

#include "Nest/Contraction.h"
#include "Nest/CostModel.h"

using namespace mlir;
using namespace gk;

KernelStep::KernelStep(Kind kind, StringRef name, Nest from, const KernelPlan &plan,
                       const Machine &machine, const SizeAnalysis &sizes)
    : kind(kind), name(name), nest(std::move(from)), widths(nest, machine),
      pointCycles(getPointCycles(nest)), points(nest.countPoints(~AxisSet(0))),
      hasShortLoops(hasContraction(nest) || sizes.estimate(nest.axes.back().extent) < 64) {
  auto touch = [&](BufferId buffer, const Index &index) {
    touchedBytes +=
        nest.countPoints(index.getAxes()) * getElementBytes(plan.buffers[buffer].element);
  };
  for (const Node &node : nest.nodes)
    if (node.kind == Node::Kind::Load)
      touch(node.buffer, node.index);
  for (const Store &store : nest.stores)
    touch(store.buffer, store.index);
}

/// Several times what it takes to start a thread's share and wait for it.
constexpr int64_t cyclesPerThread = 8000;

int64_t KernelStep::countPointsPerThread() const {
  return static_cast<int64_t>(cyclesPerThread / pointCycles) + 1;
}

int64_t KernelStep::countBytesPerThread() {
  constexpr int64_t bytesPerCycle = 24;
  return cyclesPerThread * bytesPerCycle;
}

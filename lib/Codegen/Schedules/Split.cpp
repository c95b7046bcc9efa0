// Splits a reduction with few results into fixed chunks and a combining step, so that threads can
// share it. The chunks depend on the shape alone.

#include "Reduction.h"

#include "Fusion/AxisOrder.h"

using namespace mlir;
using namespace gk;

/// The points of the reduced axes in a chunk, or nothing if the nest is better left whole.
static std::optional<int64_t> chooseChunk(const Nest &nest, size_t sweepCount,
                                          const SizeAnalysis &sizes) {
  constexpr int64_t leastPoints = 1 << 14, enoughUnits = 16, chunksWanted = 64;
  bool hasRows = ReductionSchedule::hasRows(nest, sizes);
  AxisId batchAxis = getInnermost(nest.getKeptAxes());
  Extent length = nest.countPoints(nest.getReducedAxes());
  double columns = hasRows ? 1
                           : std::min<double>(sizes.estimate(nest.axes[batchAxis].extent),
                                              ReductionSchedule::maxColumns);
  double units = sizes.estimate(nest.countPoints(nest.getKeptAxes())) / columns;
  // Each further sweep of a split nest goes through memory again.
  if (units >= (sweepCount == 1 ? enoughUnits : 2) ||
      (sweepCount > 1 && !nest.countPoints(nest.getKeptAxes()).isStatic()))
    return std::nullopt;
  // A chunk of few rows would write as much as it reads.
  int64_t least =
      std::max<int64_t>(roundUpToPowerOfTwo(static_cast<int64_t>(leastPoints / columns)), 64);
  if (!length.isStatic())
    return 2 * least;
  if (length.getConstant() < 2 * least)
    return std::nullopt;
  // A chunk adds up its blocks one by one, so a long one would lose precision.
  return std::clamp(roundUpToPowerOfTwo(length.getConstant() / chunksWanted), least,
                    (hasRows ? 4 : 64) * least);
}

/// Runs the reductions of one sweep in chunks. In `whole`, they then become loads of their results.
static void splitSweep(Nest &whole, const Sweep &sweep, ArrayRef<int64_t> chunks, bool isLast,
                       KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  Extent chunkCount = 1;
  for (auto [axis, size] : llvm::zip_equal(whole.axes, chunks))
    if (size != 0)
      chunkCount *= setting.sizes.countBlocks(axis.extent, size);
  Extent resultCount = whole.countPoints(whole.getKeptAxes());

  Nest partial = whole;
  partial.stores = sweep.stores;
  partial.insertAxis(0, {chunkCount, false});
  Index partialIndex = partial.getRowMajorIndex(partial.getKeptAxes());
  Nest combining = whole;
  combining.stores = sweep.keptStores;
  combining.insertAxis(0, {chunkCount, true});

  NodeId added = 0;
  for (NodeId id : sweep.reductions) {
    Type element = whole.nodes[id].element;
    Type carried = element.isInteger(1) ? element : getAccumulatorType(element);
    BufferId partials = plan.add({Buffer::Kind::Temporary, carried, chunkCount * resultCount});
    partial.nodes[id].element = carried;
    partial.stores.push_back({id, partials, partialIndex});

    combining.prepend(makeLoad(plan, partials, partialIndex));
    Node &total = combining.nodes[id + ++added];
    total.kind = Node::Kind::Reduce;
    total.operands = {0};
    if (isLast)
      continue;
    BufferId results = plan.add({Buffer::Kind::Temporary, element, resultCount});
    whole.nodes[id] = makeLoad(plan, results, whole.getRowMajorIndex(whole.getKeptAxes()));
    Index index = whole.nodes[id].index;
    index.strides.insert(index.strides.begin(), 0);
    combining.stores.push_back({id + added, results, index});
  }

  partial.update();
  SmallVector<int64_t> sizes{0};
  llvm::append_range(sizes, chunks);
  schedules.push_back(
      std::make_unique<ReductionSchedule>(std::move(partial), plan, setting, sizes));
  for (AxisId axis = combining.axes.size(); axis-- > 1;)
    if (combining.axes[axis].isReduced)
      combining.eraseAxis(axis);
  orderAxes(combining, setting.sizes);
  schedules.push_back(std::make_unique<ReductionSchedule>(std::move(combining), plan, setting));
}

void gk::scheduleReduction(Nest nest, KernelPlan &plan, const Setting &setting,
                           Schedules &schedules) {
  SmallVector<Sweep, 0> sweeps = planSweeps(nest);
  std::optional<int64_t> chunk = chooseChunk(nest, sweeps.size(), setting.sizes);
  if (!chunk) {
    schedules.push_back(std::make_unique<ReductionSchedule>(std::move(nest), plan, setting));
    return;
  }
  SmallVector<int64_t> chunks = chooseBlocks(nest, nest.getReducedAxes(), *chunk);
  for (const Sweep &sweep : sweeps) {
    if (!sweep.reductions.empty()) {
      splitSweep(nest, sweep, chunks, &sweep == &sweeps.back(), plan, setting, schedules);
      continue;
    }
    nest.stores = sweep.stores;
    orderAxes(nest, setting.sizes);
    scheduleMap(nest, plan, setting, schedules);
  }
}

// The versions of a reduction. One with few results is split into fixed chunks and a combining
// step, so that threads can share it. The chunks depend on the shape alone.

#include "Reduction.h"
#include "Versions.h"

#include "Nest/AxisOrder.h"
#include "Nest/Contraction.h"

using namespace mlir;
using namespace gk;

/// The kept points that a unit takes together.
static double estimateColumns(const Nest &nest, const SizeAnalysis &sizes) {
  if (ReductionSchedule::hasRows(nest, sizes))
    return 1;
  return std::clamp<double>(sizes.estimate(nest.axes[getInnermost(nest.getKeptAxes())].extent), 1,
                            ReductionSchedule::maxColumns);
}

/// The fewest points of the reduced axes in a chunk. With few rows it would write as much as it
/// reads.
static int64_t findLeastChunk(const Nest &nest, const SizeAnalysis &sizes) {
  constexpr double leastPoints = 1 << 14;
  return std::max<int64_t>(
      roundUpToPowerOfTwo(static_cast<int64_t>(leastPoints / estimateColumns(nest, sizes))), 64);
}

static int64_t chooseChunk(const Nest &nest, const SizeAnalysis &sizes) {
  constexpr int64_t chunksWanted = 64;
  Extent length = nest.countPoints(nest.getReducedAxes());
  int64_t least = findLeastChunk(nest, sizes);
  if (!length.isStatic())
    return least;
  // A chunk adds up its blocks one by one, so a long one would lose precision.
  return std::clamp(roundUpToPowerOfTwo(length.getConstant() / chunksWanted), least,
                    (ReductionSchedule::hasRows(nest, sizes) ? 4 : 64) * least);
}

/// 1 if the nest has too few units and enough for two chunks, and otherwise 0.
static Extent gainsBySplitting(const Nest &nest, size_t sweepCount, SizeAnalysis &sizes) {
  // Each further sweep of a split nest goes through memory again.
  int64_t enoughUnits = sweepCount == 1 ? 16 : 2;
  AxisId batchAxis = getInnermost(nest.getKeptAxes());
  Extent units = nest.countPoints(nest.getKeptAxes() & ~axisBit(batchAxis));
  Extent batch = nest.axes[batchAxis].extent;
  units *= ReductionSchedule::hasRows(nest, sizes)
               ? batch
               : sizes.countBlocks(batch, ReductionSchedule::maxColumns);
  Extent hasFewUnits = sizes.isWithin(units, 1, enoughUnits - 1);
  return hasFewUnits *
         sizes.isWithin(nest.countPoints(nest.getReducedAxes()), 2 * findLeastChunk(nest, sizes));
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
    Type carried = element.isInteger(1) ? element : getAccumulatorType(whole, whole.nodes[id]);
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

static void split(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  SmallVector<Sweep, 0> sweeps = planSweeps(nest);
  SmallVector<int64_t> chunks =
      chooseBlocks(nest, nest.getReducedAxes(), chooseChunk(nest, setting.sizes));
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

/// The nest for calls in which each reduction has one term.
static Nest dropReductions(Nest nest, const SizeAnalysis &sizes) {
  // A sum starts from 0, which turns -0 into 0.
  for (Node &node : nest.nodes)
    if (node.kind == Node::Kind::Reduce && node.combiner == Combiner::Sum && node.element.isFloat())
      node.kind = Node::Kind::Compute;
  auto skip = [&](NodeId &id) {
    if (nest.nodes[id].kind == Node::Kind::Reduce)
      id = nest.nodes[id].operands.front();
  };
  for (Node &node : nest.nodes)
    llvm::for_each(node.operands, skip);
  for (Store &store : nest.stores)
    skip(store.value);
  return dropAxes(nest, nest.getReducedAxes(), sizes);
}

void gk::scheduleReduction(Nest nest, KernelPlan &plan, const Setting &setting,
                           Schedules &schedules) {
  size_t sweepCount = planSweeps(nest).size();
  bool hasRows = ReductionSchedule::hasRows(nest, setting.sizes);
  auto addWhole = [&] {
    // A single row has no columns to add up.
    bool mayBeMap = !hasRows && !hasContraction(nest);
    scheduleEither(
        mayBeMap ? hasOnePoint(nest, nest.getReducedAxes(), setting.sizes) : 0, plan, schedules,
        [&] { scheduleMap(dropReductions(nest, setting.sizes), plan, setting, schedules); },
        [&] { schedules.push_back(std::make_unique<ReductionSchedule>(nest, plan, setting)); });
  };
  // Several sweeps are split only for one row, which takes less code if it is known.
  bool isOneRow = sweepCount > 1 && hasRows;
  scheduleEither(
      gainsBySplitting(nest, sweepCount, setting.sizes), plan, schedules,
      [&] {
        split(isOneRow ? dropAxes(nest, nest.getKeptAxes(), setting.sizes) : nest, plan, setting,
              schedules);
      },
      addWhole);
}

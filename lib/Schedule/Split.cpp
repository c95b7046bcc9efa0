// Each sweep of a split reduction is two steps, which pass their totals on in temporaries.

#include "Split.h"

#include "Accumulators.h"
#include "Nest/AxisOrder.h"
#include "Nest/Blocks.h"
#include "ReductionStep.h"

using namespace mlir;
using namespace gk;

int64_t gk::findLeastChunk(const Nest &nest, const SizeAnalysis &sizes) {
  constexpr double leastPoints = 1 << 14;
  double columns = 1;
  if (!prefersRows(nest, sizes))
    columns = std::clamp<double>(sizes.estimate(nest.axes[getInnermost(nest.getKeptAxes())].extent),
                                 1, maxChosenColumns);
  // With few rows a chunk would write as much as it reads.
  return std::max<int64_t>(roundUpToPowerOfTwo(static_cast<int64_t>(leastPoints / columns)), 64);
}

static int64_t chooseChunk(const Nest &nest, const SizeAnalysis &sizes) {
  constexpr int64_t chunksWanted = 64;
  Extent length = nest.countPoints(nest.getReducedAxes());
  int64_t least = findLeastChunk(nest, sizes);
  if (!length.isStatic())
    return least;
  return std::clamp(roundUpToPowerOfTwo(length.getConstant() / chunksWanted), least,
                    (prefersRows(nest, sizes) ? 4 : 64) * least);
}

namespace {
struct SplitSweep {
  /// Axis 0 of each counts the chunks.
  Nest partial, combining;
};
} // namespace

/// The nests that run the reductions of one sweep. In `whole`, those become loads of their results.
static SplitSweep splitSweep(Nest &whole, const Sweep &sweep, ArrayRef<int64_t> chunks, bool isLast,
                             KernelPlan &plan, SizeAnalysis &sizes) {
  Extent chunkCount = 1;
  for (auto [axis, size] : llvm::zip_equal(whole.axes, chunks))
    if (size != 0)
      chunkCount *= sizes.countBlocks(axis.extent, size);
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
    combining.nodes[id + ++added].operands = {0};
    if (isLast)
      continue;
    BufferId results = plan.add({Buffer::Kind::Temporary, element, resultCount});
    whole.nodes[id] = makeLoad(plan, results, whole.getRowMajorIndex(whole.getKeptAxes()));
    Index index = whole.nodes[id].index;
    index.strides.insert(index.strides.begin(), 0);
    combining.stores.push_back({id + added, results, index});
  }

  partial.update();
  for (AxisId axis = combining.axes.size(); axis-- > 1;)
    if (combining.axes[axis].isReduced)
      combining.eraseAxis(axis);
  orderAxes(combining, sizes);
  return {std::move(partial), std::move(combining)};
}

/// The schedules that a field lists, which are null if it is left out.
static SmallVector<Attribute> listForSweeps(StringRef name, ArrayAttr given, size_t count,
                                            Fields &fields) {
  auto suits = [](Attribute schedule) { return isa<RowAttr, ColumnAttr>(schedule); };
  if (given && given.size() == count && llvm::all_of(given, suits))
    return llvm::to_vector(given);
  if (given)
    fields.refuse(name, "[" + llvm::join(llvm::map_to_vector(given, describeKind), ", ") + "]",
                  "a list of " + Twine(count) +
                      ", with a #gk.row or #gk.column for each pass that reduces");
  return SmallVector<Attribute>(count);
}

Attribute gk::applySplit(Nest nest, SplitAttr given, Scheduler &scheduler) {
  Fields fields(scheduler, given);
  SmallVector<Sweep, 0> sweeps = planSweeps(nest);
  int64_t chunk =
      fields.number("chunk", given.getChunk(), chooseChunk(nest, scheduler.sizes), {16, 1 << 30});
  SmallVector<int64_t> chunks = chooseBlocks(nest, nest.getReducedAxes(), chunk), withCounter{0};
  llvm::append_range(withCounter, chunks);

  bool hasFinish = sweeps.back().reductions.empty();
  size_t count = sweeps.size() - (hasFinish ? 1 : 0);
  SmallVector<Attribute> partial = listForSweeps("partial", given.getPartial(), count, fields);
  SmallVector<Attribute> combine = listForSweeps("combine", given.getCombine(), count, fields);
  auto settle = [&](Nest part, Attribute &schedule, ArrayRef<int64_t> sizes) {
    if (!schedule)
      schedule = chooseRowsOrColumns(part, scheduler);
    schedule = applyRowsOrColumns(std::move(part), schedule, scheduler, sizes);
  };
  for (size_t number = 0; number < count; ++number) {
    SplitSweep parts = splitSweep(nest, sweeps[number], chunks, number + 1 == sweeps.size(),
                                  scheduler.plan, scheduler.sizes);
    settle(std::move(parts.partial), partial[number], withCounter);
    settle(std::move(parts.combining), combine[number], {});
  }

  Attribute finish = given.getFinish();
  if (hasFinish) {
    nest.stores = sweeps.back().stores;
    orderAxes(nest, scheduler.sizes);
    finish = scheduler.apply(std::move(nest), finish);
  } else if (finish) {
    fields.refuse("finish", describeKind(finish), "none: the last pass reduces");
  }
  return SplitAttr::get(scheduler.context, chunk, ArrayAttr::get(scheduler.context, partial),
                        ArrayAttr::get(scheduler.context, combine), finish);
}

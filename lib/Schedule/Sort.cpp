// The block fills half of the registers, and the lists have room for what one part holds at a time.

#include "Sort.h"

#include "Fields.h"

using namespace mlir;
using namespace gk;

static Quantities listSortQuantities(const Nest &nest, Scheduler &) {
  return {Quantity::ofAxes("terms", nest, nest.getReducedAxes()),
          Quantity::ofAxes("rows", nest, nest.getKeptAxes())};
}

static Attribute chooseSort(const Nest &, Scheduler &scheduler) {
  return getBlank<SortAttr>(scheduler.context);
}

/// The entries are cut down once there are twice as many as are wanted.
static Extent countHeldEntries(const Extent &length, const Extent &wanted) {
  Extent enough = wanted * 2 + SortStep::longestChunk;
  bool holdsAll =
      length.isStatic() && (!enough.isStatic() || length.getConstant() < enough.getConstant());
  return holdsAll || wanted == length ? length : enough;
}

static Attribute applySort(Nest nest, Attribute schedule, Scheduler &scheduler) {
  auto given = dyn_cast<SortAttr>(schedule);
  if (!given)
    return scheduler.refuseKind(schedule, "a sort", "#gk.sort");
  Fields fields(scheduler, given);
  SizeAnalysis &sizes = scheduler.sizes;
  auto &step = scheduler.add<SortStep>("sort", nest);
  AxisId axis = getInnermost(nest.getReducedAxes());
  Extent length = nest.axes[axis].extent, rows = nest.countPoints(nest.getKeptAxes());
  int64_t wordCount = getElementBytes(nest.nodes[nest.stores.front().value].element) > 4 ? 2 : 1;

  // A bit of one word marks each lane that is kept.
  int64_t lanes =
      std::min<int64_t>(step.widths.wide, scheduler.machine.vectorBits / 16 / wordCount);
  lanes = fields.powerOfTwo("lanes", given.getLanes(), lanes,
                            {1, std::min<int64_t>(findMostLanes(nest), 64)});
  step.loop = walkAxis(nest, axis, lanes, step.widths);
  int64_t block = std::min<int64_t>(scheduler.machine.vectorBits / 8 / wordCount, 32);
  if (length.isStatic())
    block = std::clamp<int64_t>(roundUpToPowerOfTwo(length.getConstant()), 2, block);
  step.block = fields.powerOfTwo("block", given.getBlock(), block, {2, 64});
  step.parts = fields.number("parts", given.getParts(), 64, {1, 1024});

  // Whole vectors are stored past the last entry.
  step.room = countHeldEntries(length, nest.sort->count) + (step.block + lanes);
  Extent parts = rows * sizes.isWithin(rows, 0, step.parts - 1) +
                 sizes.isWithin(rows, step.parts) * step.parts;
  while (std::ssize(step.words) < wordCount)
    step.words.push_back(scheduler.plan.add(
        {Buffer::Kind::Temporary, IntegerType::get(scheduler.context, 64), parts * step.room * 2}));

  constexpr double cyclesPerEntry = 16, entriesPerWanted = 8;
  double share = entriesPerWanted * sizes.estimate(nest.sort->count) / sizes.estimate(length + 1);
  step.pointCycles += cyclesPerEntry * std::clamp(share, 0.0, 1.0);
  return SortAttr::get(scheduler.context, lanes, step.block, step.parts);
}

const ScheduleFamily gk::sortFamily{listSortQuantities, chooseSort, applySort};

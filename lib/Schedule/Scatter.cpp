// Sums and products of floats go through wide totals: for the whole target if it is small beside
// the updates, and otherwise for the crowded rows, so that time and memory do not depend on its
// size.

#include "Scatter.h"

#include "Accumulators.h"
#include "Fields.h"
#include "Versions.h"

using namespace mlir;
using namespace gk;

using Job = ScatterStep::Job;

static TotalFormat getScatterTotal(const Nest &nest, const KernelPlan &plan) {
  return {nest.scatter->combiner.value_or(Combiner::Max),
          plan.buffers[nest.stores.front().buffer].element};
}

/// A sum may round after each of a few terms, as within any block, but f16 and bf16 may not.
static int64_t countFewUpdates(const TotalFormat &total) {
  return total.combiner == Combiner::Sum && getElementBytes(total.element) != 2 ? 32 : 1;
}

static Extent countUpdates(const Nest &nest) { return nest.countPoints(nest.getReducedAxes()); }

static bool needsWideRows(const Nest &nest, const Scheduler &scheduler) {
  TotalFormat total = getScatterTotal(nest, scheduler.plan);
  return total.isWide() && scheduler.getRange(countUpdates(nest)).most > countFewUpdates(total);
}

static Quantities listScatterQuantities(const Nest &nest, Scheduler &) {
  const Extent &rows = nest.scatter->rowCount;
  return {{"updates", countUpdates(nest)},
          {"rows", rows},
          {.name = "updates_per_4_rows", .count = countUpdates(nest) * 4, .divisor = rows}};
}

static Attribute chooseScatter(const Nest &nest, Scheduler &scheduler) {
  auto widening = [&](StringRef rows) {
    return ScatterAttr::get(scheduler.context, {}, {}, StringAttr::get(scheduler.context, rows));
  };
  if (!needsWideRows(nest, scheduler))
    return widening("none");
  // Counting costs the same for each update, and a wide copy for each element of the target.
  TotalFormat total = getScatterTotal(nest, scheduler.plan);
  double cost = countFewUpdates(total) == 1 ? 0.25 : total.partCount == 1 ? 4 : 16;
  auto enough = static_cast<int64_t>(
      std::clamp(cost * scheduler.sizes.estimate(nest.scatter->rowStride), 1.0, 96.0));
  return chooseVersions(listScatterQuantities(nest, scheduler),
                        {{{{"updates_per_4_rows", {{enough}}}}, widening("all")}},
                        widening("crowded"), scheduler);
}

/// The buffers take no room unless `isUsed` is 1.
static Census addCensus(const Extent &updates, int64_t fewUpdates, const Extent &mostSlots,
                        const Extent &isUsed, Scheduler &scheduler) {
  auto add = [&](unsigned width, const Extent &size) {
    return scheduler.plan.add(
        {Buffer::Kind::Temporary, IntegerType::get(scheduler.context, width), size * isUsed});
  };
  // Enough that few rows seem crowded when they are not.
  Extent leastCounts = updates * (fewUpdates == 1 ? 8 : 1);
  Extent tableSize = updates * 3 + Census::fillStep;
  return {.fewUpdates = fewUpdates,
          .leastCounts = leastCounts,
          .counts = add(8, leastCounts * 2 + Census::fillStep),
          .keys = add(64, tableSize),
          .states = add(64, tableSize),
          .places = add(64, updates),
          .slotCount = add(64, 1),
          .rows = add(64, mostSlots + 1)};
}

static Attribute applyScatter(Nest nest, Attribute schedule, Scheduler &scheduler) {
  auto given = dyn_cast<ScatterAttr>(schedule);
  if (!given)
    return scheduler.refuseKind(schedule, "a scatter", "#gk.scatter");
  Fields fields(scheduler, given);
  TotalFormat total = getScatterTotal(nest, scheduler.plan);
  int64_t fewUpdates = countFewUpdates(total);
  StringRef wideRows;
  if (!total.isWide())
    wideRows = fields.keyword("wide_rows", given.getWideRows(), "none", {"none"},
                              "only sums and products of floats have wide totals");
  else if (!needsWideRows(nest, scheduler))
    wideRows = fields.keyword("wide_rows", given.getWideRows(), "none", {"none", "all", "crowded"});
  else
    wideRows = fields.keyword("wide_rows", given.getWideRows(), "crowded", {"all", "crowded"},
                              "a row may get more updates than " + Twine(fewUpdates));

  int64_t parts = fields.number("parts", given.getParts(), 64, {1, 1024}), lanes = 0;
  auto addStep = [&](Job job, const Extent &slotCount) -> ScatterStep & {
    auto &step = scheduler.add<ScatterStep>("scatter", nest);
    step.job = job;
    step.mostParts = parts;
    lanes = fields.lanes(step, given.getLanes(), step.widths.wide);
    step.loop = walkAxis(nest, getInnermost(nest.getKeptAxes()), lanes, step.widths);
    if (job == Job::UpdateAllWide || job == Job::UpdateCrowded)
      while (std::ssize(step.slots) < total.partCount)
        step.slots.push_back(scheduler.plan.add(
            {Buffer::Kind::Temporary, total.type, slotCount * nest.scatter->rowStride}));
    return step;
  };
  if (wideRows == "crowded") {
    Extent isUsed = scheduler.isLeftOver();
    Extent mostSlots = scheduler.sizes.countBlocks(countUpdates(nest), fewUpdates + 1);
    Census census = addCensus(countUpdates(nest), fewUpdates, mostSlots, isUsed, scheduler);
    addStep(Job::FindCrowdedRows, 0).census = census;
    addStep(Job::UpdateCrowded, mostSlots * isUsed).census = census;
  } else {
    addStep(wideRows == "all" ? Job::UpdateAllWide : Job::Update, nest.scatter->rowCount);
  }
  return ScatterAttr::get(scheduler.context, lanes, parts,
                          StringAttr::get(scheduler.context, wideRows));
}

const ScheduleFamily gk::scatterFamily{listScatterQuantities, chooseScatter, applyScatter};

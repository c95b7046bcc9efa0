// A short sum does without a wide total.

#include "Scan.h"

#include "Accumulators.h"
#include "Fields.h"
#include "Versions.h"

using namespace mlir;
using namespace gk;

/// The most terms of a sum of floats that need no wide total, or 0 for any other scan.
static int64_t countShortScanTerms(const Node &scan) {
  if (scan.combiner != Combiner::Sum || !scan.element.isFloat())
    return 0;
  // So few terms are one block of a sum. f16 and bf16 have bits to spare in f32.
  return getElementBytes(scan.element) == 2 ? 1024 : 32;
}

static Quantities listScanQuantities(const Nest &nest, Scheduler &) {
  return {Quantity::ofAxes("terms", nest, nest.getReducedAxes()),
          Quantity::ofAxes("scans", nest, nest.getKeptAxes())};
}

static Attribute chooseScan(const Nest &nest, Scheduler &scheduler) {
  auto schedule = getBlank<ScanAttr>(scheduler.context);
  Versions versions;
  if (int64_t few = countShortScanTerms(*nest.find(Node::Kind::Scan)))
    versions.push_back({{{"terms", {{0, few}}}}, schedule});
  return chooseVersions(listScanQuantities(nest, scheduler), versions, schedule, scheduler);
}

static Attribute applyScan(Nest nest, Attribute schedule, Scheduler &scheduler) {
  auto given = dyn_cast<ScanAttr>(schedule);
  if (!given)
    return scheduler.refuseKind(schedule, "a scan", "#gk.scan");
  Fields fields(scheduler, given);
  auto keepsSequence = [&](ArrayRef<int64_t> order) {
    return llvm::is_sorted(
        llvm::filter_to_vector(order, [&](int64_t axis) { return nest.axes[axis].isReduced; }));
  };
  SmallVector<int64_t> order =
      fields.order(nest, given.getOrder(), {}, keepsSequence, "the reduced axes in rising order");
  auto &step = scheduler.add<ScanStep>("scan", std::move(nest));
  bool alongLanes = step.nest.axes.back().isReduced;
  int64_t lanes =
      fields.lanes(step, given.getLanes(), alongLanes ? step.widths.native : step.widths.wide);
  step.loop = walkAxis(step.nest, order.size() - 1, lanes, step.widths);
  step.unit = fields.unit(given.getUnit(), alongLanes ? 4096 : 2 * lanes);

  const Node &scan = *step.nest.find(Node::Kind::Scan);
  int64_t few = countShortScanTerms(scan);
  SizeRange terms = scheduler.getRange(step.nest.countPoints(step.nest.getReducedAxes()));
  bool canWiden = TotalFormat(scan.combiner, getAccumulatorType(scan.element)).isWide();
  bool mustWiden = canWiden && (few == 0 || terms.most > few);
  step.hasWideTotal = given.getWideTotal().value_or(mustWiden);
  if (mustWiden && !step.hasWideTotal)
    fields.refuse("wide_total", "false",
                  few == 0 ? "true for a product of floats"
                           : "true, unless the sum is known to have at most " +
                                 std::to_string(few) + " terms");
  return ScanAttr::get(scheduler.context, order, lanes,
                       keepIf(canWiden, given.getWideTotal(), step.hasWideTotal), step.unit);
}

const ScheduleFamily gk::scanFamily{listScanQuantities, chooseScan, applyScan};

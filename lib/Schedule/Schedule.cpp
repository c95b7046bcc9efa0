// Hands each nest to its family.

#include "Schedule.h"

#include "Analysis/FunctionSizes.h"
#include "Chain/ChainStep.h"
#include "Contraction/Family.h"
#include "Fields.h"
#include "Map.h"
#include "Nest/Access.h"
#include "Nest/Contraction.h"
#include "Nest/Planner.h"
#include "Reduction.h"
#include "Scan.h"
#include "Scatter.h"
#include "Sort.h"
#include "Versions.h"
#include "llvm/Support/DebugLog.h"

using namespace mlir;
using namespace gk;

#define DEBUG_TYPE "gk-schedule"

static const ScheduleFamily &findFamily(const Nest &nest) {
  if (nest.scatter)
    return scatterFamily;
  if (nest.sort)
    return sortFamily;
  if (nest.find(Node::Kind::Scan))
    return scanFamily;
  if (multipliesMatrices(nest))
    return contractionFamily;
  return nest.getReducedAxes() != 0 ? reductionFamily : mapFamily;
}

namespace {

class KernelScheduler : public Scheduler {
public:
  using Scheduler::Scheduler;

  /// Applies the schedule of the plan's nest of this number.
  Attribute applyToNest(const Nest &nest, unsigned number, Attribute schedule) {
    size_t stepCount = steps.size();
    addedVersions = 0;
    schedule = apply(nest, schedule);
    for (std::unique_ptr<KernelStep> &step : llvm::drop_begin(steps, stepCount))
      step->origin = number;
    return schedule;
  }

  Attribute apply(Nest nest, Attribute schedule) override {
    if (!refusal.empty())
      return nullptr;
    dropTrivialReductions(nest, sizes);
    keepRowAxis(nest);
    const ScheduleFamily &family = findFamily(nest);
    if (!schedule) {
      schedule = family.choose(nest, *this);
      LDBG() << "the axes " << describeAxes(nest) << " get " << schedule;
    }
    auto versions = dyn_cast<VersionsAttr>(schedule);
    if (!versions)
      return family.apply(std::move(nest), schedule, *this);
    // Each one is code to compile. An empty list counts too, which bounds the nesting.
    constexpr size_t maxVersions = 32;
    addedVersions += std::max<size_t>(versions.getVersions().size(), 1);
    if (addedVersions >= maxVersions)
      return refuse("#gk.versions makes " + Twine(addedVersions + 1) +
                    " versions of the nest, but it can have at most " + Twine(maxVersions));
    return applyVersions(nest, family.listQuantities(nest, *this), versions, *this);
  }

private:
  size_t addedVersions = 0;
};

} // namespace

static FailureOr<KernelPlan> planKernelOp(KernelOp kernel, SizeAnalysis &sizes) {
  auto planned = planKernel(kernel, sizes);
  if (auto *conflict = std::get_if<Conflict>(&planned))
    return (conflict->op ? conflict->op : kernel)->emitOpError("cannot be in this kernel: ")
           << conflict->reason;
  KernelPlan plan = std::get<KernelPlan>(std::move(planned));
  markConstants(plan, kernel);
  return plan;
}

/// A schedule for each nest, which is null if the kernel has none.
static FailureOr<SmallVector<Attribute>> readSchedules(KernelOp kernel, size_t nestCount) {
  Attribute given = kernel->getDiscardableAttr(GkDialect::scheduleAttr);
  if (!given)
    return SmallVector<Attribute>(nestCount);
  auto list = dyn_cast<ArrayAttr>(given);
  if (list && list.size() == nestCount)
    return llvm::to_vector(list);
  return kernel.emitOpError("has a gk.schedule that is ")
         << (list ? "a list of " + std::to_string(list.size()) : describeKind(given))
         << ", but needs a list of " << nestCount << ", with a schedule for each of its loop nests";
}

FailureOr<ScheduledKernel> gk::applySchedule(KernelOp kernel, const Machine &machine,
                                             SizeAnalysis &sizes) {
  FailureOr<KernelPlan> plan = planKernelOp(kernel, sizes);
  if (failed(plan))
    return failure();
  FailureOr<SmallVector<Attribute>> schedules = readSchedules(kernel, plan->nests.size());
  if (failed(schedules))
    return failure();
  KernelScheduler scheduler(*plan, machine, sizes, kernel.getContext());
  std::string refused = "gk.chain";
  auto applyNests = [&](ArrayRef<Nest> nests) {
    for (auto [number, nest, schedule] : llvm::enumerate(nests, *schedules)) {
      if (!scheduler.refusal.empty())
        return;
      schedule = scheduler.applyToNest(nest, number, schedule);
      if (!scheduler.refusal.empty())
        refused =
            llvm::formatv("schedule for nest {0}, whose axes are {1}", number, describeAxes(nest));
    }
  };
  if (Attribute chain = kernel->getDiscardableAttr(GkDialect::chainAttr))
    applyChain(chain, scheduler, applyNests);
  else
    applyNests(plan->nests);
  if (!scheduler.refusal.empty())
    return kernel.emitOpError("cannot obey its ") << refused << ": " << scheduler.refusal;
  auto operandsToPack = findOperandsToPack(kernel, *plan, listPlainSteps(scheduler.steps));
  if (failed(operandsToPack))
    return failure();
  return ScheduledKernel{std::move(*plan), std::move(scheduler.steps),
                         ArrayAttr::get(kernel.getContext(), *schedules), *operandsToPack};
}

LogicalResult gk::scheduleKernels(Operation *function, const Machine &machine) {
  if (function->getRegion(0).empty())
    return success();
  bool hasFailed = false;
  FunctionSizes sizes(function);
  function->walk([&](KernelOp kernel) {
    FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, machine, sizes.at(kernel));
    if (succeeded(scheduled))
      kernel->setDiscardableAttr(GkDialect::scheduleAttr, scheduled->schedule);
    hasFailed |= failed(scheduled);
  });
  return failure(hasFailed);
}

#undef DEBUG_TYPE

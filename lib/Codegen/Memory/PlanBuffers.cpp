// Kernels write straight into results, and into arguments where that is safe. Copies do the rest.

#include "PlanBuffers.h"

#include "Compilable.h"
#include "Fusion/Describe.h"
#include "HoistChecks.h"
#include "Layout.h"
#include "Nest/NestBuilder.h"
#include "Overwrite.h"
#include "Slots.h"
#include "gk/Dialect/Attributes.h"

#include "llvm/Support/DebugLog.h"

#include <set>

#define DEBUG_TYPE "gk-plan-buffers"

using namespace mlir;
using namespace gk;

namespace {

/// Sees to it that what the function returns lives where the caller looks for it.
class ResultPlacer {
public:
  ResultPlacer(func::FuncOp function, BufferPlan &plan, const Machine &machine, SizeAnalysis &sizes)
      : function(function), plan(plan), machine(machine), sizes(sizes) {}

  void run();

private:
  struct Returned {
    OpOperand *operand;
    Place promised;
    /// The size analysis does not know the copies.
    Extent count;
  };

  Storage &getStorage(const Returned &returned) {
    return plan.storage[plan.values.at(returned.operand->get())];
  }
  /// Makes the function return a copy, which has no place yet.
  void copy(const Returned &returned, StringRef why);
  bool tryToOverwrite(const Returned &returned);

  func::FuncOp function;
  BufferPlan &plan;
  const Machine &machine;
  SizeAnalysis &sizes;
};

} // namespace

void ResultPlacer::copy(const Returned &returned, StringRef why) {
  LDBG() << "what is returned in " << returned.promised.str() << " is copied, because " << why;
  Value tensor = returned.operand->get();
  OpBuilder builder(returned.operand->getOwner());
  Location location = returned.operand->getOwner()->getLoc();
  auto kernel = KernelOp::create(builder, location, tensor.getType(), tensor);
  Block *body = builder.createBlock(&kernel.getRegion(), {}, tensor.getType(), location);
  YieldOp::create(builder, location, body->getArguments());
  returned.operand->set(kernel.getResult(0));

  KernelPlan nests;
  Type element = getStorageType(tensor);
  BufferId to = nests.add({Buffer::Kind::Output, element, returned.count});
  BufferId from = nests.add({Buffer::Kind::Input, element, returned.count, body->getArgument(0)});
  nests.nests.push_back(makeCopy(nests, from, to));
  ScheduledKernel scheduled = chooseSchedule(std::move(nests), machine, sizes);
  kernel->setAttr(GkDialect::scheduleAttr, scheduled.schedule);
  plan.addLaunch(kernel, std::move(scheduled));
}

bool ResultPlacer::tryToOverwrite(const Returned &returned) {
  StorageId written = plan.values.at(returned.operand->get());
  if (plan.storage[written].place || plan.storage[written].data)
    return false;
  StorageId argument = plan.values.at(function.getArgument(returned.promised.number));
  std::optional<Hazard> hazard = findHazard(plan, written, argument);
  LDBG() << "the kernel at " << describeLocation(returned.operand->get().getLoc())
         << (hazard ? " cannot write " : " writes ") << returned.promised.str()
         << (hazard ? ", because " + hazard->reason.str() : "");
  if (!hazard)
    plan.storage[written].place = returned.promised;
  return !hazard;
}

void ResultPlacer::run() {
  SmallVector<Returned> overwrites;
  for (OpOperand &operand : function.front().getTerminator()->getOpOperands()) {
    Returned returned{&operand, getPromisedPlace(operand), sizes.getElementCount(operand.get())};
    if (getStorage(returned).place == returned.promised)
      continue;
    if (returned.promised.kind == Place::Kind::Argument) {
      if (returned.count != 0)
        overwrites.push_back(returned);
      continue;
    }
    if (getStorage(returned).place || getStorage(returned).data) {
      if (returned.count == 0)
        continue;
      copy(returned, "it lives elsewhere");
    }
    getStorage(returned).place = returned.promised;
  }

  std::set<Place> overwritten;
  for (const Returned &returned : overwrites)
    overwritten.insert(returned.promised);
  for (const Returned &returned : overwrites)
    if (std::optional<Place> place = getStorage(returned).place;
        place && overwritten.contains(*place))
      copy(returned, "it is an argument that is overwritten too, as in a swap");
  llvm::erase_if(overwrites, [&](const Returned &returned) { return tryToOverwrite(returned); });
  for (const Returned &returned : overwrites) {
    copy(returned, "no kernel can write it there");
    getStorage(returned).place = returned.promised;
  }
}

static void writePlaces(const BufferPlan &plan) {
  for (const Launch &launch : plan.launches) {
    SmallVector<Place> results, temporaries;
    for (Value result : launch.op->getResults())
      results.push_back(*plan.get(result).place);
    for (auto [buffer, id] : llvm::zip_equal(launch.plan.buffers, launch.storage))
      if (buffer.kind == Buffer::Kind::Temporary)
        temporaries.push_back(*plan.storage[id].place);
    launch.op->setAttr(BuffersAttr::key,
                       BuffersAttr::get(launch.op->getContext(), results, temporaries));
  }
}

static LogicalResult completePlan(func::FuncOp function, const Machine &machine) {
  hoistChecks(function.front());
  SizeAnalysis sizes(function);
  FailureOr<BufferPlan> plan = BufferPlan::read(function, machine, sizes);
  if (failed(plan))
    return failure();
  ResultPlacer(function, *plan, machine, sizes).run();
  assignSlots(*plan);
  writePlaces(*plan);
  return success();
}

LogicalResult gk::planBuffers(func::FuncOp function, const Machine &machine) {
  if (failed(checkCompilable(function)))
    return failure();
  auto kernels = function.getOps<KernelOp>();
  auto isPlanned = [](KernelOp kernel) { return kernel->hasAttr(BuffersAttr::key); };
  if (llvm::none_of(kernels, isPlanned))
    return completePlan(function, machine);
  if (!llvm::all_of(kernels, isPlanned) && failed(completePlan(function, machine)))
    return failure();
  SizeAnalysis sizes(function);
  return MemoryLayout::read(function, machine, sizes);
}

#undef DEBUG_TYPE

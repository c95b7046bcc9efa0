// Kernels write straight into results, and into arguments where that is safe. Copies do the rest.

#include "PlanBuffers.h"

#include "Analysis/ControlFlow.h"
#include "Compilable.h"
#include "Fusion/Describe.h"
#include "Layout.h"
#include "Order.h"
#include "Overwrite.h"
#include "Slots.h"
#include "gk/Dialect/Attributes.h"

#include "llvm/Support/DebugLog.h"

#include <set>

#define DEBUG_TYPE "gk-plan-buffers"

using namespace mlir;
using namespace gk;

/// Makes `operand` a copy of its tensor, which a new kernel writes just before it is used.
static std::pair<KernelOp, ScheduledKernel> insertCopy(OpOperand &operand, const Machine &machine,
                                                       FunctionSizes &sizes) {
  Value tensor = operand.get();
  OpBuilder builder(operand.getOwner());
  Location location = operand.getOwner()->getLoc();
  auto kernel = KernelOp::create(builder, location, tensor.getType(), tensor);
  Block *body = builder.createBlock(&kernel.getRegion(), {}, tensor.getType(), location);
  YieldOp::create(builder, location, body->getArguments());
  operand.set(kernel.getResult(0));
  sizes.phases.add(kernel);
  FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, machine, sizes.at(kernel));
  assert(succeeded(scheduled) && "a copy always has a schedule");
  kernel->setAttr(GkDialect::scheduleAttr, scheduled->schedule);
  return {kernel, std::move(*scheduled)};
}

/// Copies what a branch or loop hands over, but cannot take the memory of. Says if there was any.
static bool copyUnmovable(func::FuncOp function, const BufferPlan &plan, const Machine &machine,
                          FunctionSizes &sizes) {
  DenseSet<StorageId> returned;
  for (Value tensor : function.front().getTerminator()->getOperands())
    returned.insert(plan.values.at(tensor));
  bool hasCopied = false;
  for (auto [now, event] : llvm::enumerate(plan.events))
    for (const Move &move : event.moves)
      if (std::optional<StringRef> reason = returned.contains(move.source)
                                                ? "the function returns it"
                                                : findWhyUnmovable(plan, now, move)) {
        LDBG() << "operand " << move.operand->getOperandNumber() << " of " << event.op->getName()
               << " at " << describeLocation(event.op->getLoc()) << " is copied, because "
               << *reason;
        insertCopy(*move.operand, machine, sizes);
        hasCopied = true;
      }
  return hasCopied;
}

namespace {

/// Sees to it that what the function returns lives where the caller looks for it.
class ResultPlacer {
public:
  ResultPlacer(func::FuncOp function, BufferPlan &plan, const Machine &machine,
               FunctionSizes &sizes)
      : function(function), plan(plan), machine(machine), sizes(sizes) {}

  void run();

private:
  struct Returned {
    OpOperand *operand;
    Place promised;
  };

  Storage &getStorage(const Returned &returned) {
    return plan.storage[plan.values.at(returned.operand->get())];
  }
  /// Whether a kernel writes it, and may do so anywhere.
  bool isFree(const Returned &returned) {
    return !getStorage(returned).place &&
           plan.findWriter(plan.values.at(returned.operand->get())) &&
           fitsPromisedPlace(*returned.operand, plan, sizes);
  }
  /// Makes the function return a copy, which has no place yet.
  void copy(const Returned &returned, StringRef why);
  bool tryToOverwrite(const Returned &returned);

  func::FuncOp function;
  BufferPlan &plan;
  const Machine &machine;
  FunctionSizes &sizes;
};

} // namespace

void ResultPlacer::copy(const Returned &returned, StringRef why) {
  LDBG() << "what is returned in " << returned.promised.str() << " is copied, because " << why;
  auto [kernel, scheduled] = insertCopy(*returned.operand, machine, sizes);
  plan.addLastLaunch(kernel, std::move(scheduled), sizes);
  getStorage(returned).isAllocated |=
      llvm::is_contained(plan.allocatedResults, returned.operand->getOperandNumber());
}

bool ResultPlacer::tryToOverwrite(const Returned &returned) {
  StorageId written = plan.values.at(returned.operand->get());
  if (!isFree(returned))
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
    Returned returned{&operand, getPromisedPlace(operand)};
    bool isEmpty = sizes.at(operand.get()).getElementCount(operand.get()) == 0;
    if (getStorage(returned).place == returned.promised)
      continue;
    if (returned.promised.kind == Place::Kind::Argument) {
      if (!isEmpty)
        overwrites.push_back(returned);
      continue;
    }
    if (!isFree(returned)) {
      if (isEmpty)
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

static void writePlaces(func::FuncOp function, const BufferPlan &plan) {
  for (Operation *op : llvm::filter_to_vector(listPlannedOps(function), isControlFlow)) {
    auto getPlace = [&](Value tensor) { return *plan.get(tensor).place; };
    auto [results, temporaries] = listPlacedTensors(op);
    op->setAttr(BuffersAttr::key,
                BuffersAttr::get(op->getContext(), llvm::map_to_vector(results, getPlace),
                                 llvm::map_to_vector(temporaries, getPlace)));
  }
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
  orderOps(function);
  FunctionSizes sizes(function);
  FailureOr<BufferPlan> plan = BufferPlan::read(function, machine, sizes);
  if (succeeded(plan) && copyUnmovable(function, *plan, machine, sizes))
    plan = BufferPlan::read(function, machine, sizes);
  if (failed(plan))
    return failure();
  ResultPlacer(function, *plan, machine, sizes).run();
  assignSlots(*plan);
  writePlaces(function, *plan);
  return success();
}

LogicalResult gk::planBuffers(func::FuncOp function, const Machine &machine) {
  if (failed(checkCompilable(function)))
    return failure();
  SmallVector<Operation *> ops = listPlannedOps(function);
  auto isPlanned = [](Operation *op) { return op->hasAttr(BuffersAttr::key); };
  if (llvm::none_of(ops, isPlanned))
    return completePlan(function, machine);
  if (!llvm::all_of(ops, isPlanned) && failed(completePlan(function, machine)))
    return failure();
  FunctionSizes sizes(function);
  return MemoryLayout::read(function, machine, sizes);
}

#undef DEBUG_TYPE

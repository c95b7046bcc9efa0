// One walk through the function, in program order.

#include "BufferPlan.h"

#include "Analysis/ControlFlow.h"
#include "Nest/NestBuilder.h"
#include "gk/Dialect/Attributes.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

static bool isTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

static Extent countBytes(Value tensor, FunctionSizes &sizes) {
  return sizes.at(tensor).getElementCount(tensor) * getElementBytes(getStorageType(tensor));
}

namespace {

class PlanReader {
public:
  PlanReader(BufferPlan &plan, FunctionSizes &sizes) : plan(plan), sizes(sizes) {}

  LogicalResult readFunction(func::FuncOp function, const Machine &machine);
  void addLaunch(KernelOp kernel, ScheduledKernel scheduled);

private:
  Time now() const { return plan.events.size() - 1; }
  void addEvent(Operation *op, std::optional<size_t> launch = std::nullopt);
  void noteRisk();
  void use(StorageId id);
  StorageId write(const Extent &bytes, const Phase &phase);
  StorageId write(Value tensor);

  LogicalResult readBlock(Block &block, const Machine &machine);
  LogicalResult readKernel(KernelOp kernel, const Machine &machine);
  LogicalResult readControlFlow(Operation *op, const Machine &machine);
  void readHandover(Operation *op);

  BufferPlan &plan;
  FunctionSizes &sizes;
  struct OpenLoop {
    Time start;
    llvm::SetVector<StorageId> captured;
  };
  /// Outermost first.
  SmallVector<OpenLoop, 0> loops;
};

} // namespace

void PlanReader::addEvent(Operation *op, std::optional<size_t> launch) {
  plan.events.push_back({op, launch});
  if (!launch)
    noteRisk();
}

void PlanReader::noteRisk() {
  if (plan.risks.empty() || plan.risks.back() != now())
    plan.risks.push_back(now());
}

void PlanReader::use(StorageId id) {
  plan.storage[id].lastNeeded = now();
  plan.events.back().uses.push_back(id);
  auto *loop = llvm::find_if(
      loops, [&](const OpenLoop &each) { return each.start > plan.storage[id].written; });
  if (loop != loops.end())
    loop->captured.insert(id);
}

StorageId PlanReader::write(const Extent &bytes, const Phase &phase) {
  StorageId id = plan.storage.size();
  plan.storage.push_back({bytes, &phase, sizes.isLate(bytes)});
  plan.storage.back().written = now();
  plan.events.back().writes.push_back(id);
  use(id);
  if (!sizes.phases.isSingle())
    noteRisk();
  return id;
}

StorageId PlanReader::write(Value tensor) {
  return plan.values[tensor] = write(countBytes(tensor, sizes), sizes.phases.of(tensor));
}

void PlanReader::addLaunch(KernelOp kernel, ScheduledKernel scheduled) {
  addEvent(kernel, plan.launches.size());
  Launch &launch = plan.launches.emplace_back(Launch{
      kernel, std::move(scheduled.plan), std::move(scheduled.steps), scheduled.operandsToPack});
  launch.isInLoop = !loops.empty();
  for (const Buffer &buffer : launch.plan.buffers) {
    StorageId id = 0;
    if (buffer.value) {
      id = plan.values.at(kernel.getOperand(cast<BlockArgument>(buffer.value).getArgNumber()));
      use(id);
    } else {
      id = write(buffer.size * getElementBytes(buffer.element), sizes.phases.of(kernel));
    }
    if (buffer.kind == Buffer::Kind::Output)
      plan.values[kernel.getResult(buffer.result)] = id;
    launch.storage.push_back(id);
  }
}

static LogicalResult readPlaces(const Launch &launch, BufferPlan &plan) {
  auto places = launch.op->getAttrOfType<BuffersAttr>(BuffersAttr::key);
  if (!places)
    return success();
  if (failed(BuffersAttr::verifyOn(launch.op, places)))
    return failure();
  SmallVector<StorageId> temporaries;
  for (auto [buffer, id] : llvm::zip_equal(launch.plan.buffers, launch.storage))
    if (buffer.kind == Buffer::Kind::Output)
      plan.storage[id].place = places.getResults()[buffer.result];
    else if (buffer.kind == Buffer::Kind::Temporary)
      temporaries.push_back(id);
  if (temporaries.size() != places.getTemporaries().size()) {
    InFlightDiagnostic error = launch.op->emitOpError("has a schedule that needs ")
                               << temporaries.size() << " temporaries, but '" << BuffersAttr::key
                               << "' places " << places.getTemporaries().size();
    error.attachNote() << "without that attribute, --gk-plan-buffers plans the kernel again";
    return error;
  }
  for (auto [id, place] : llvm::zip_equal(temporaries, places.getTemporaries()))
    plan.storage[id].place = place;
  return success();
}

LogicalResult PlanReader::readKernel(KernelOp kernel, const Machine &machine) {
  FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, machine, sizes.at(kernel));
  if (failed(scheduled))
    return failure();
  if (scheduled->schedule != kernel->getAttr(GkDialect::scheduleAttr))
    return kernel.emitOpError("has a schedule that leaves choices open: run --gk-schedule first");
  addLaunch(kernel, std::move(*scheduled));
  return readPlaces(plan.launches.back(), plan);
}

void PlanReader::readHandover(Operation *op) {
  addEvent(op);
  Handover handover = *getHandover(op);
  for (auto [operand, target] : llvm::zip_equal(handover.sources, handover.targets)) {
    if (!isTensor(target))
      continue;
    StorageId source = plan.values.at(operand.get());
    use(source);
    if (!plan.values.contains(target))
      write(target);
    plan.events.back().moves.push_back({&operand, source, plan.values.at(target)});
  }
}

static LogicalResult readPlaces(Operation *op, BufferPlan &plan) {
  Attribute attribute = op->getAttr(BuffersAttr::key);
  if (!attribute)
    return success();
  auto places = dyn_cast<BuffersAttr>(attribute);
  auto [results, temporaries] = listPlacedTensors(op);
  auto areSlots = [](ArrayRef<Place> list, size_t count) {
    return list.size() == count &&
           llvm::all_of(list, [](Place place) { return place.kind == Place::Kind::Slot; });
  };
  if (!places || !areSlots(places.getResults(), results.size()) ||
      !areSlots(places.getTemporaries(), temporaries.size()))
    return op->emitOpError("needs a '")
           << BuffersAttr::key << "' with " << results.size() << " slots for results and "
           << temporaries.size() << " for temporaries, but has " << attribute;
  for (auto [tensor, place] :
       llvm::zip_equal(llvm::concat<Value>(results, temporaries),
                       llvm::concat<const Place>(places.getResults(), places.getTemporaries()))) {
    Storage &storage = plan.storage[plan.values.at(tensor)];
    storage.place = place;
    if (storage.argument)
      plan.storage[*storage.argument].place = place;
  }
  return success();
}

LogicalResult PlanReader::readControlFlow(Operation *op, const Machine &machine) {
  if (isLoop(op)) {
    readHandover(op);
    loops.push_back({now()});
  }
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      if (failed(readBlock(block, machine)))
        return failure();
      readHandover(block.getTerminator());
    }
  if (isLoop(op)) {
    addEvent(op);
    for (StorageId id : loops.pop_back_val().captured)
      use(id);
    for (auto [result, argument] : llvm::zip_equal(op->getResults(), getResultArguments(op)))
      if (isTensor(result)) {
        StorageId id = write(result);
        plan.storage[id].argument = plan.values.at(argument);
      }
  }
  return readPlaces(op, plan);
}

LogicalResult PlanReader::readBlock(Block &block, const Machine &machine) {
  for (Operation &op : block) {
    const Phase &phase = sizes.phases.of(&op);
    if (phase.opener && !phase.opener->isBeforeInBlock(&op)) {
      InFlightDiagnostic error =
          op.emitOpError("comes before a size of its phase is known: run --gk-plan-buffers first");
      error.attachNote(phase.opener->getLoc()) << "this gives the size";
      return error;
    }
    if (auto kernel = dyn_cast<KernelOp>(op); kernel && failed(readKernel(kernel, machine)))
      return failure();
    if (isControlFlow(&op) && failed(readControlFlow(&op, machine)))
      return failure();
    if (auto constant = dyn_cast<ConstantOp>(op)) {
      plan.values[constant] = plan.storage.size();
      plan.storage.push_back({.data = constant.getValue()});
    }
    if (sharesOperandMemory(&op))
      plan.values.try_emplace(op.getResult(0), plan.values.lookup(op.getOperand(0)));
    if (isa<CheckIndexOp>(op) || (isa<ReadSizeOp>(op) && givesLateSize(&op))) {
      addEvent(&op);
      use(plan.values.at(op.getOperand(0)));
    }
  }
  return success();
}

LogicalResult PlanReader::readFunction(func::FuncOp function, const Machine &machine) {
  addEvent(function);
  for (BlockArgument argument : function.getArguments()) {
    StorageId id = write(argument);
    plan.storage[id].place = {Place::Kind::Argument, argument.getArgNumber()};
  }
  if (failed(readBlock(function.front(), machine)))
    return failure();
  for (OpOperand &returned : function.front().getTerminator()->getOpOperands()) {
    Value tensor = returned.get();
    if (getPromisedPlace(returned).kind == Place::Kind::Result &&
        sizes.isAnyLate(sizes.at(tensor).getShape(tensor))) {
      plan.allocatedResults.push_back(returned.getOperandNumber());
      plan.storage[plan.values.at(tensor)].isAllocated = true;
    }
  }
  return success();
}

FailureOr<BufferPlan> BufferPlan::read(func::FuncOp function, const Machine &machine,
                                       FunctionSizes &sizes) {
  BufferPlan plan;
  if (failed(PlanReader(plan, sizes).readFunction(function, machine)))
    return failure();
  return plan;
}

void BufferPlan::addLastLaunch(KernelOp kernel, ScheduledKernel scheduled, FunctionSizes &sizes) {
  PlanReader(*this, sizes).addLaunch(kernel, std::move(scheduled));
}

Launch *BufferPlan::findWriter(StorageId id) {
  std::optional<size_t> launch = events[storage[id].written].launch;
  return launch ? &launches[*launch] : nullptr;
}

std::array<SmallVector<Value>, 2> gk::listPlacedTensors(Operation *op) {
  std::array<SmallVector<Value>, 2> lists;
  llvm::append_range(lists[0], llvm::make_filter_range(op->getResults(), isTensor));
  if (isLoop(op) && op->getNumRegions() > 1)
    llvm::append_range(lists[1],
                       llvm::make_filter_range(op->getRegion(0).getArguments(), isTensor));
  return lists;
}

Place gk::getPromisedPlace(OpOperand &returned) {
  auto function = cast<func::FuncOp>(returned.getOwner()->getParentOp());
  unsigned number = returned.getOperandNumber();
  if (auto target = function.getResultAttrOfType<IntegerAttr>(number, GkDialect::overwritesAttr))
    return {Place::Kind::Argument, static_cast<unsigned>(target.getInt())};
  return {Place::Kind::Result, number};
}

bool gk::fitsPromisedPlace(OpOperand &returned, const BufferPlan &plan, FunctionSizes &sizes) {
  const Storage &storage = plan.get(returned.get());
  return getPromisedPlace(returned).kind == Place::Kind::Argument ||
         llvm::is_contained(plan.allocatedResults, returned.getOperandNumber()) ||
         storage.phase == &sizes.phases.of(returned.get()) ||
         storage.bytes == countBytes(returned.get(), sizes);
}

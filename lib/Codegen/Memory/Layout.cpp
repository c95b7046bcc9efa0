// Plays the events through, and tracks what each place holds.

#include "Layout.h"

#include "Analysis/ControlFlow.h"
#include "Overwrite.h"
#include "gk/Dialect/Attributes.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace gk;

static void makeRoom(Slot &slot, const Slot::Need &need) {
  // What one phase knows of its symbols may not hold yet in another.
  auto covers = [](const Slot::Need &large, const Slot::Need &small) {
    return (large.phase == small.phase || large.bytes.isStatic()) &&
           (large.bytes - small.bytes).isKnownNonNegative();
  };
  if (llvm::any_of(slot.needs, [&](const Slot::Need &other) { return covers(other, need); }))
    return;
  llvm::erase_if(slot.needs, [&](const Slot::Need &other) { return covers(need, other); });
  slot.needs.push_back(need);
}

/// The caller's buffers have room for what the function returns in them, and perhaps no more.
static LogicalResult checkOwners(func::FuncOp function, const BufferPlan &plan) {
  std::map<Place, StorageId> owners;
  for (OpOperand &returned : function.front().getTerminator()->getOpOperands())
    owners[getPromisedPlace(returned)] = plan.values.at(returned.get());
  for (const Launch &launch : plan.launches)
    for (OpResult result : launch.op->getResults()) {
      Place place = *plan.get(result).place;
      auto owner = owners.find(place);
      if (place.kind != Place::Kind::Slot &&
          (owner == owners.end() || owner->second != plan.values.at(result)))
        return launch.op->emitOpError("cannot write ")
               << place.str() << ", because the function "
               << (owner == owners.end() ? "returns nothing there"
                                         : "returns another tensor there");
    }
  return success();
}

static LogicalResult checkReturned(func::FuncOp function, const BufferPlan &plan,
                                   FunctionSizes &sizes) {
  Operation *terminator = function.front().getTerminator();
  for (OpOperand &returned : terminator->getOpOperands()) {
    std::optional<Place> place = plan.get(returned.get()).place;
    Place promised = getPromisedPlace(returned);
    if (place == promised && !fitsPromisedPlace(returned, plan, sizes))
      return terminator->emitOpError("operand ")
             << returned.getOperandNumber() << " is written into " << promised.str()
             << " before its size is checked, so it needs a slot and a copy";
    if (place == promised || sizes.at(returned.get()).getElementCount(returned.get()) == 0)
      continue;
    InFlightDiagnostic error = terminator->emitOpError("operand ")
                               << returned.getOperandNumber() << " lives in "
                               << (place ? place->str() : "a constant")
                               << ", but the caller looks for it in " << promised.str();
    error.attachNote() << "a kernel must write it there: --gk-plan-buffers sees to that, unless "
                          "every kernel has a plan already";
    return error;
  }
  return success();
}

static LogicalResult checkMoves(const BufferPlan &plan) {
  for (auto [now, event] : llvm::enumerate(plan.events))
    for (const Move &move : event.moves)
      if (std::optional<StringRef> reason = findWhyUnmovable(plan, now, move))
        return event.op->emitOpError("cannot hand over operand ")
               << move.operand->getOperandNumber() << " without a copy, because " << *reason;
  return success();
}

static void sizeSlots(MemoryLayout &layout) {
  auto getNumber = [&](StorageId id) { return layout.storage[id].place->number; };
  llvm::EquivalenceClasses<unsigned> partners;
  for (const Event &event : layout.events)
    for (const Move &move : event.moves)
      if (getNumber(move.source) != getNumber(move.target))
        partners.unionSets(getNumber(move.source), getNumber(move.target));
  auto inSlots = llvm::make_filter_range(layout.storage, [](const Storage &storage) {
    return storage.place && storage.place->kind == Place::Kind::Slot;
  });
  std::map<unsigned, Slot> shared;
  auto getShared = [&](unsigned number) -> Slot & {
    return shared[partners.contains(number) ? partners.getLeaderValue(number) : number];
  };
  for (const Storage &storage : inSlots) {
    Slot &slot = getShared(storage.place->number);
    slot.isTraded = partners.contains(storage.place->number);
    slot.isAllocated |= storage.isAllocated;
    makeRoom(slot, {storage.bytes, storage.phase});
  }
  for (const Storage &storage : inSlots)
    layout.slots.try_emplace(storage.place->number, getShared(storage.place->number));
  for (Storage &storage : layout.storage)
    if (std::optional<Place> place = storage.place)
      storage.isAllocated = place->kind == Place::Kind::Slot
                                ? layout.slots.at(place->number).isAllocated
                                : place->kind == Place::Kind::Result &&
                                      llvm::is_contained(layout.allocatedResults, place->number);
}

static LogicalResult checkWrites(MemoryLayout &layout) {
  std::map<Place, StorageId> occupants;
  // They are in the order in which they are written.
  for (auto [id, storage] : llvm::enumerate(layout.storage)) {
    if (!storage.place)
      continue;
    auto [occupant, isFirst] = occupants.try_emplace(*storage.place, id);
    if (isFirst)
      continue;
    StorageId old = std::exchange(occupant->second, id);
    if (std::optional<Hazard> hazard = findHazard(layout, id, old)) {
      InFlightDiagnostic error = layout.events[storage.written].op->emitOpError("cannot write ")
                                 << storage.place->str() << ", because " << hazard->reason;
      if (hazard->op)
        error.attachNote(hazard->op->getLoc()) << "this runs later";
      return error;
    }
    if (Launch *launch = layout.findWriter(id))
      markOverwrite(*launch, id, old);
  }
  return success();
}

SmallVector<Operation *> gk::listPlannedOps(func::FuncOp function) {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (isa<KernelOp>(op) || isControlFlow(op))
      ops.push_back(op);
  });
  return ops;
}

FailureOr<MemoryLayout> MemoryLayout::read(func::FuncOp function, const Machine &machine,
                                           FunctionSizes &sizes) {
  for (Operation *op : listPlannedOps(function))
    if (!op->hasAttrOfType<BuffersAttr>(BuffersAttr::key))
      return op->emitOpError("has no buffer plan: run --gk-plan-buffers first");
  FailureOr<BufferPlan> plan = BufferPlan::read(function, machine, sizes);
  if (failed(plan) || failed(checkOwners(function, *plan)) || failed(checkMoves(*plan)))
    return failure();
  MemoryLayout layout{std::move(*plan)};
  sizeSlots(layout);
  if (failed(checkReturned(function, layout, sizes)) || failed(checkWrites(layout)))
    return failure();
  return layout;
}

// Plays the launches through, and tracks what each place holds.

#include "Layout.h"

#include "Overwrite.h"
#include "gk/Dialect/Attributes.h"

using namespace mlir;
using namespace gk;

static void makeRoom(Extents &candidates, const Extent &bytes) {
  if (llvm::any_of(candidates,
                   [&](const Extent &size) { return (size - bytes).isKnownNonNegative(); }))
    return;
  llvm::erase_if(candidates,
                 [&](const Extent &size) { return (bytes - size).isKnownNonNegative(); });
  candidates.push_back(bytes);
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
                                   SizeAnalysis &sizes) {
  Operation *terminator = function.front().getTerminator();
  for (OpOperand &returned : terminator->getOpOperands()) {
    std::optional<Place> place = plan.get(returned.get()).place;
    Place promised = getPromisedPlace(returned);
    if (place == promised || sizes.getElementCount(returned.get()) == 0)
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

static LogicalResult checkWrites(MemoryLayout &layout) {
  std::map<Place, StorageId> occupants;
  // Arguments come first, and then what the launches write, in order.
  for (auto [id, storage] : llvm::enumerate(layout.storage)) {
    if (!storage.place)
      continue;
    if (storage.place->kind == Place::Kind::Slot)
      makeRoom(layout.slots[storage.place->number], storage.bytes);
    auto [occupant, isFirst] = occupants.try_emplace(*storage.place, id);
    if (isFirst)
      continue;
    StorageId old = std::exchange(occupant->second, id);
    Launch &launch = layout.launches[*storage.writer];
    if (std::optional<Hazard> hazard = findHazard(layout, id, old)) {
      InFlightDiagnostic error = launch.op.emitOpError("cannot write ")
                                 << storage.place->str() << ", because " << hazard->reason;
      if (hazard->op)
        error.attachNote(hazard->op->getLoc()) << "this runs later";
      return error;
    }
    markOverwrite(launch, id, old);
  }
  return success();
}

FailureOr<MemoryLayout> MemoryLayout::read(func::FuncOp function, const Machine &machine,
                                           SizeAnalysis &sizes) {
  for (auto kernel : function.getOps<KernelOp>())
    if (!kernel->hasAttrOfType<BuffersAttr>(BuffersAttr::key))
      return kernel.emitOpError("has no buffer plan: run --gk-plan-buffers first");
  FailureOr<BufferPlan> plan = BufferPlan::read(function, machine, sizes);
  if (failed(plan))
    return failure();
  MemoryLayout layout{std::move(*plan)};
  if (failed(checkOwners(function, layout)) || failed(checkReturned(function, layout, sizes)) ||
      failed(checkWrites(layout)))
    return failure();
  return layout;
}

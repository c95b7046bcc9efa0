// Each event takes slots for what it writes, and then frees those of what nothing needs any more.

#include "Slots.h"

#include "Analysis/ControlFlow.h"
#include "Overwrite.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-plan-buffers"

using namespace mlir;
using namespace gk;

namespace {

/// Tensors share a slot only with their own kind.
enum class SlotKind : uint8_t {
  Fixed,
  /// It trades memory with other slots, which all become as large as the largest.
  Traded,
  Allocated
};

class Slots {
public:
  explicit Slots(const BufferPlan &plan) {
    for (const Storage &storage : plan.storage)
      if (storage.place && storage.place->kind == Place::Kind::Slot)
        reserved.insert(storage.place->number);
  }

  unsigned take(const Extent &bytes, SlotKind kind) {
    auto holds = [&](const Extent &size) {
      if (kind == SlotKind::Traded)
        return size == bytes;
      return (size - bytes).isKnownNonNegative() && (bytes * 8 - size).isKnownNonNegative();
    };
    if (std::optional<unsigned> slot = takeFree(kind, holds)) {
      LDBG() << "slot " << *slot << " is free, and large enough";
      return *slot;
    }
    std::optional<unsigned> slot = takeFree(kind, [&](const Extent &size) {
      return kind == SlotKind::Allocated ||
             (kind == SlotKind::Fixed && (bytes - size).isKnownNonNegative());
    });
    if (slot) {
      LDBG() << "slot " << *slot << " is free, and grows";
    } else {
      while (reserved.contains(count))
        ++count;
      slot = count++;
      LDBG() << "slot " << *slot << " is new: none of the " << free.size() << " free ones suits";
    }
    slots[*slot] = {bytes, kind};
    return *slot;
  }

  /// Takes this very slot, if it is free.
  bool tryToTake(unsigned slot) {
    auto *found = llvm::find(free, slot);
    if (found == free.end())
      return false;
    free.erase(found);
    return true;
  }

  void release(unsigned slot) { free.push_back(slot); }

private:
  /// The slot that was freed last is the likeliest to be in cache.
  std::optional<unsigned> takeFree(SlotKind kind, function_ref<bool(const Extent &)> suits) {
    auto found = llvm::find_if(llvm::reverse(free), [&](unsigned slot) {
      return slots[slot].kind == kind && suits(slots[slot].bytes);
    });
    if (found == free.rend())
      return std::nullopt;
    unsigned slot = *found;
    free.erase(std::prev(found.base()));
    return slot;
  }

  struct Use {
    Extent bytes;
    SlotKind kind;
  };
  DenseSet<unsigned> reserved;
  DenseMap<unsigned, Use> slots;
  SmallVector<unsigned> free;
  unsigned count = 0;
};

} // namespace

/// For some tensors, the one whose slot they should take over: the source of a handover, the
/// argument behind a loop's result, or what a kernel in a body only updates or appends to.
static DenseMap<StorageId, StorageId> findPredecessors(BufferPlan &plan) {
  DenseMap<StorageId, StorageId> predecessors;
  for (const Event &event : plan.events)
    for (const Move &move : event.moves)
      predecessors.try_emplace(move.target, move.source);
  for (auto [id, storage] : llvm::enumerate(plan.storage)) {
    if (storage.argument)
      predecessors[id] = *storage.argument;
    Launch *launch = plan.findWriter(id);
    if (!launch || !isControlFlow(launch->op->getParentOp()))
      continue;
    std::optional<StorageId> old = findCopiedOperand(*launch);
    if (old && !plan.storage[*old].data && !plan.storage[*old].place && !findHazard(plan, id, *old))
      predecessors[id] = *old;
  }
  return predecessors;
}

static std::vector<SlotKind> findKinds(const BufferPlan &plan,
                                       const DenseMap<StorageId, StorageId> &predecessors) {
  llvm::IntEqClasses linked(plan.storage.size());
  for (auto [id, predecessor] : predecessors)
    linked.join(id, predecessor);
  for (const Event &event : plan.events)
    for (const Move &move : event.moves)
      linked.join(move.source, move.target);
  std::vector<SlotKind> kinds(plan.storage.size(), SlotKind::Fixed);
  for (auto [id, storage] : llvm::enumerate(plan.storage)) {
    SlotKind &kind = kinds[linked.findLeader(id)];
    if (storage.isAllocated)
      kind = SlotKind::Allocated;
    else if (linked.findLeader(id) != id)
      kind = std::max(kind, SlotKind::Traded);
  }
  for (auto [id, kind] : llvm::enumerate(kinds))
    kind = kinds[linked.findLeader(id)];
  return kinds;
}

void gk::assignSlots(BufferPlan &plan) {
  DenseMap<StorageId, StorageId> predecessors = findPredecessors(plan);
  std::vector<SlotKind> kinds = findKinds(plan, predecessors);
  Slots slots(plan);
  DenseSet<StorageId> holders;
  for (auto [now, event] : llvm::enumerate(plan.events)) {
    auto releaseIfDone = [&](StorageId id) {
      if (plan.storage[id].lastNeeded == now && holders.erase(id))
        slots.release(plan.storage[id].place->number);
    };
    for (StorageId id : event.writes) {
      Storage &storage = plan.storage[id];
      if (storage.place)
        continue;
      auto predecessor = predecessors.find(id);
      if (predecessor != predecessors.end()) {
        releaseIfDone(predecessor->second);
        storage.place = plan.storage[predecessor->second].place;
      }
      if (!storage.place || !slots.tryToTake(storage.place->number))
        storage.place = {Place::Kind::Slot, slots.take(storage.bytes, kinds[id])};
      holders.insert(id);
    }
    llvm::for_each(event.uses, releaseIfDone);
  }
}

#undef DEBUG_TYPE

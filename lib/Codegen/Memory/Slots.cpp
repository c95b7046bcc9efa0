// Each launch takes slots for what it writes, and then frees those of what nothing needs any more.

#include "Slots.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-plan-buffers"

using namespace mlir;
using namespace gk;

namespace {

class Slots {
public:
  explicit Slots(const BufferPlan &plan) {
    for (const Storage &storage : plan.storage)
      if (storage.place && storage.place->kind == Place::Kind::Slot)
        reserved.insert(storage.place->number);
  }

  unsigned take(const Extent &bytes) {
    auto holds = [&](const Extent &size) {
      return (size - bytes).isKnownNonNegative() && (bytes * 8 - size).isKnownNonNegative();
    };
    if (std::optional<unsigned> slot = takeFree(holds)) {
      LDBG() << "slot " << *slot << " is free, and large enough";
      return *slot;
    }
    std::optional<unsigned> slot =
        takeFree([&](const Extent &size) { return (bytes - size).isKnownNonNegative(); });
    if (slot) {
      LDBG() << "slot " << *slot << " is free, and grows";
    } else {
      while (reserved.contains(count))
        ++count;
      slot = count++;
      LDBG() << "slot " << *slot << " is new: none of the " << free.size() << " free ones suits";
    }
    sizes[*slot] = bytes;
    return *slot;
  }

  void release(unsigned slot) { free.push_back(slot); }

private:
  /// The slot that was freed last is the likeliest to be in cache.
  std::optional<unsigned> takeFree(function_ref<bool(const Extent &)> suits) {
    auto found =
        llvm::find_if(llvm::reverse(free), [&](unsigned slot) { return suits(sizes[slot]); });
    if (found == free.rend())
      return std::nullopt;
    unsigned slot = *found;
    free.erase(std::prev(found.base()));
    return slot;
  }

  DenseSet<unsigned> reserved;
  DenseMap<unsigned, Extent> sizes;
  SmallVector<unsigned> free;
  unsigned count = 0;
};

} // namespace

void gk::assignSlots(BufferPlan &plan) {
  Slots slots(plan);
  DenseSet<StorageId> holders;
  ArrayRef<IndexCheck> checks = plan.checks;
  for (auto [now, launch] : llvm::enumerate(plan.launches)) {
    for (StorageId id : launch.storage)
      if (Storage &storage = plan.storage[id]; !storage.place && !storage.data) {
        storage.place = {Place::Kind::Slot, slots.take(storage.bytes)};
        holders.insert(id);
      }
    SmallVector<StorageId> used = launch.storage;
    while (!checks.empty() && checks.front().launchesBefore <= now + 1)
      used.push_back(plan.values.at(checks.consume_front().op->getOperand(0)));
    for (StorageId id : used)
      if (plan.storage[id].lastLaunch == now && holders.erase(id))
        slots.release(plan.storage[id].place->number);
  }
}

#undef DEBUG_TYPE

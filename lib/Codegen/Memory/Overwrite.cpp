// A tensor may be overwritten once no later read would see it, and an argument once nothing
// later could fail.

#include "Overwrite.h"

#include "Schedule/Sweeps.h"

using namespace mlir;
using namespace gk;

static BufferId findBuffer(const Launch &launch, StorageId id) {
  return llvm::find(launch.storage, id) - launch.storage.begin();
}

static bool reads(const Node &node, const Launch &launch, StorageId id) {
  return node.readsMemory() && launch.storage[node.buffer] == id;
}

/// Whether each point of the kernel reads only the element of `old` that it then overwrites. The
/// updates of a scatter, or the other parts of a concat, may follow if they come from elsewhere.
static bool readsWhatItWrites(const Launch &launch, BufferId output, StorageId old) {
  const KernelPlan &plan = launch.plan;
  auto readsOld = [&](const Node &node) { return reads(node, launch, old); };
  bool isConcat = KernelOp(launch.op).getBody()->back().getOperand(0).getDefiningOp<ConcatOp>();
  for (const Nest &later : llvm::drop_begin(plan.nests))
    if (!(later.scatter || isConcat) || llvm::any_of(later.nodes, readsOld))
      return false;
  const Nest &nest = plan.nests.front();
  const Store *store =
      llvm::find_if(nest.stores, [&](const Store &each) { return each.buffer == output; });
  if (store == nest.stores.end() || nest.storesByData())
    return false;
  if (nest.find(Node::Kind::Reduce) && (nest.isKept(*store) || planSweeps(nest).size() > 1))
    return false;
  return llvm::all_of(nest.nodes, [&](const Node &node) {
    return !readsOld(node) || (node.kind == Node::Kind::Load && node.index == store->index &&
                               getElementBytes(plan.buffers[node.buffer].element) ==
                                   getElementBytes(plan.buffers[output].element));
  });
}

/// The last op after `now` that may fail the call.
static Operation *findLaterRisk(const BufferPlan &plan, Time now) {
  auto allocates = [&](StorageId id) {
    const Storage &storage = plan.storage[id];
    return storage.isAllocated && !(storage.place && storage.place->kind == Place::Kind::Argument);
  };
  for (Time time : llvm::reverse(plan.risks)) {
    const Event &event = plan.events[time];
    if (time <= now)
      break;
    if (!event.launch || llvm::any_of(event.writes, allocates))
      return event.op;
  }
  return nullptr;
}

std::optional<Hazard> gk::findHazard(const BufferPlan &plan, StorageId written, StorageId old) {
  Time now = plan.storage[written].written;
  const Storage &occupant = plan.storage[old];
  if (occupant.written == now)
    return Hazard{"it writes another tensor there"};
  if (occupant.lastNeeded > now)
    return Hazard{"the tensor there is still needed", plan.events[occupant.lastNeeded].op};
  if (occupant.place && occupant.place->kind == Place::Kind::Argument)
    if (Operation *risk = findLaterRisk(plan, now))
      return Hazard{
          isa<CheckIndexOp>(risk)
              ? "a later index check may fail, and a failed call leaves its arguments as they were"
              : "a later step may fail, and a failed call leaves its arguments as they were",
          risk};
  if (!plan.events[now].launch)
    return std::nullopt;
  const Launch &launch = plan.launches[*plan.events[now].launch];
  if (!llvm::is_contained(launch.storage, old))
    return std::nullopt;
  BufferId output = findBuffer(launch, written);
  if (launch.plan.buffers[output].kind != Buffer::Kind::Output)
    return Hazard{"a temporary cannot share it with an operand"};
  if (!readsWhatItWrites(launch, output, old))
    return Hazard{"it would overwrite elements of its operand that it has yet to read"};
  return std::nullopt;
}

std::optional<StorageId> gk::findCopiedOperand(const Launch &launch) {
  const std::vector<Nest> &nests = launch.plan.nests;
  if (nests.size() < 2 || nests.front().nodes.size() != 1 ||
      !nests.front().nodes.front().readsMemory())
    return std::nullopt;
  return launch.storage[nests.front().nodes.front().buffer];
}

std::optional<StringRef> gk::findWhyUnmovable(const BufferPlan &plan, Time now, const Move &move) {
  const Storage &source = plan.storage[move.source];
  if (source.data || (source.place && source.place->kind != Place::Kind::Slot))
    return "it lives in no slot";
  if (source.lastNeeded > now)
    return "it is still needed";
  auto isSame = [&](const Move &other) { return other.source == move.source; };
  if (llvm::find_if(plan.events[now].moves, isSame)->operand != move.operand)
    return "it is handed over twice";
  return std::nullopt;
}

void gk::markOverwrite(Launch &launch, StorageId written, StorageId old) {
  if (!llvm::is_contained(launch.storage, old))
    return;
  launch.plan.buffers[findBuffer(launch, written)].isInPlace = true;
  // The copy would be onto itself.
  if (findCopiedOperand(launch) == old) {
    launch.plan.nests.erase(launch.plan.nests.begin());
    std::erase_if(launch.steps, [](const auto &step) { return step->origin == 0; });
  }
}

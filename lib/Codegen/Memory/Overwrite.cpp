// A tensor may be overwritten once no later read would see it, and an argument once no later check
// could fail.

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
/// updates of a scatter may follow, if they come from elsewhere.
static bool readsWhatItWrites(const Launch &launch, BufferId output, StorageId old) {
  const KernelPlan &plan = launch.plan;
  auto readsOld = [&](const Node &node) { return reads(node, launch, old); };
  for (const Nest &later : llvm::drop_begin(plan.nests))
    if (!later.scatter || llvm::any_of(later.nodes, readsOld))
      return false;
  const Nest &nest = plan.nests.front();
  const Store *store =
      llvm::find_if(nest.stores, [&](const Store &each) { return each.buffer == output; });
  if (store == nest.stores.end() || nest.scatter)
    return false;
  if (nest.find(Node::Kind::Reduce) && (nest.isKept(*store) || planSweeps(nest).size() > 1))
    return false;
  return llvm::all_of(nest.nodes, [&](const Node &node) {
    return !readsOld(node) || (node.kind == Node::Kind::Load && node.index == store->index &&
                               getElementBytes(plan.buffers[node.buffer].element) ==
                                   getElementBytes(plan.buffers[output].element));
  });
}

std::optional<Hazard> gk::findHazard(const BufferPlan &plan, StorageId written, StorageId old) {
  size_t now = *plan.storage[written].writer;
  const Launch &launch = plan.launches[now];
  const Storage &occupant = plan.storage[old];
  if (occupant.writer == now)
    return Hazard{"it writes another tensor there"};
  if (occupant.lastReader && launch.op->isBeforeInBlock(occupant.lastReader))
    return Hazard{"the tensor there is still needed", occupant.lastReader};
  if (occupant.place->kind == Place::Kind::Argument && !plan.checks.empty() &&
      now < plan.checks.back().launchesBefore)
    return Hazard{
        "a later index check may fail, and a failed call leaves its arguments as they were",
        plan.checks.back().op};
  if (!llvm::is_contained(launch.storage, old))
    return std::nullopt;
  BufferId output = findBuffer(launch, written);
  if (launch.plan.buffers[output].kind != Buffer::Kind::Output)
    return Hazard{"a temporary cannot share it with an operand"};
  if (!readsWhatItWrites(launch, output, old))
    return Hazard{"it would overwrite elements of its operand that it has yet to read"};
  return std::nullopt;
}

void gk::markOverwrite(Launch &launch, StorageId written, StorageId old) {
  if (!llvm::is_contained(launch.storage, old))
    return;
  launch.plan.buffers[findBuffer(launch, written)].isInPlace = true;
  // A scatter starts with a copy of its target, which would be onto itself.
  std::vector<Nest> &nests = launch.plan.nests;
  if (nests.size() > 1 && nests.front().nodes.size() == 1 &&
      reads(nests.front().nodes.front(), launch, old)) {
    nests.erase(nests.begin());
    std::erase_if(launch.steps, [](const auto &step) { return step->origin == 0; });
  }
}

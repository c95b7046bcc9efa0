// Each reduction and store runs in the first sweep that has what it needs.

#include "Sweeps.h"

#include "Nest/CostModel.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

static SmallVector<NodeId> findRoots(const Nest &nest, const Sweep &sweep) {
  SmallVector<NodeId> roots;
  for (NodeId reduction : sweep.reductions)
    llvm::append_range(roots, nest.nodes[reduction].operands);
  for (const Store &store : sweep.stores)
    roots.push_back(store.value);
  return roots;
}

/// What `roots` need, without looking into the nodes where `stops`.
static llvm::SetVector<NodeId> findCone(const Nest &nest, ArrayRef<NodeId> roots,
                                        function_ref<bool(NodeId)> stops) {
  llvm::SetVector<NodeId> cone(roots.begin(), roots.end());
  for (size_t next = 0; next < cone.size(); ++next)
    if (!stops(cone[next]))
      cone.insert_range(nest.nodes[cone[next]].operands);
  return cone;
}

static void chooseWhatToKeep(const Nest &nest, MutableArrayRef<Sweep> sweeps) {
  // About the cost of a store and a load.
  constexpr double keepingCycles = 2.6;
  auto isUniform = [&](NodeId id) { return !(nest.nodes[id].axes & nest.getReducedAxes()); };
  DenseMap<NodeId, Sweep *> firstSweep;
  DenseSet<NodeId> kept;
  auto isAtHand = [&](NodeId id) { return isUniform(id) || kept.contains(id); };
  auto countCycles = [&](NodeId root) {
    double cycles = 0;
    for (NodeId id : findCone(nest, root, isAtHand))
      if (!isUniform(id))
        cycles +=
            kept.contains(id) || nest.nodes[id].readsMemory() ? 1 : getVectorCycles(nest.nodes[id]);
    return cycles;
  };

  for (Sweep &sweep : sweeps) {
    SmallVector<NodeId> roots = findRoots(nest, sweep);
    auto isOld = [&](NodeId id) { return isUniform(id) || firstSweep.contains(id); };
    for (NodeId id : findCone(nest, roots, isOld))
      if (!isAtHand(id) && firstSweep.contains(id) &&
          (nest.getReducedAxes() & ~nest.nodes[id].axes) == 0 && countCycles(id) > keepingCycles) {
        kept.insert(id);
        firstSweep[id]->worthKeeping.push_back(id);
      }
    for (NodeId id : findCone(nest, roots, isAtHand))
      if (!isAtHand(id)) {
        firstSweep.try_emplace(id, &sweep);
        sweep.cycles += getVectorCycles(nest.nodes[id]);
      }
  }
}

SmallVector<Sweep, 0> gk::planSweeps(const Nest &nest) {
  SmallVector<Sweep, 0> sweeps;
  auto getSweep = [&](size_t number) -> Sweep & {
    sweeps.resize(std::max(sweeps.size(), number + 1));
    return sweeps[number];
  };
  // How many sweeps must be over before a node can be computed.
  SmallVector<size_t> depths(nest.nodes.size());
  auto isUniform = [&](NodeId id) { return !(nest.nodes[id].axes & nest.getReducedAxes()); };
  auto useInSweep = [&](NodeId id) {
    if (isUniform(id) && depths[id] > 0 &&
        !llvm::is_contained(sweeps[depths[id] - 1].conclusions, id))
      sweeps[depths[id] - 1].conclusions.push_back(id);
  };
  for (auto [id, node] : llvm::enumerate(nest.nodes)) {
    for (NodeId operand : node.operands) {
      depths[id] = std::max(depths[id], depths[operand]);
      if (node.reduces() || !isUniform(id))
        useInSweep(operand);
    }
    if (node.reduces())
      getSweep(depths[id]++).reductions.push_back(id);
  }
  size_t lastReducing = sweeps.size() - 1;
  for (const Store &store : nest.stores) {
    if (nest.isKept(store)) {
      sweeps[lastReducing].keptStores.push_back(store);
      continue;
    }
    useInSweep(store.value);
    getSweep(depths[store.value]).stores.push_back(store);
  }
  chooseWhatToKeep(nest, sweeps);
  return sweeps;
}

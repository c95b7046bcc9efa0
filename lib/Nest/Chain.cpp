// No index leaves its buffer. So one whose outer axes step through a whole link stays, at each of
// their points, within that point's piece of it.

#include "Chain.h"

#include <numeric>

using namespace gk;

/// The kept axis that comes next in each link that the nest touches, after `outer` points.
static std::optional<AxisId> findNextAxis(const Nest &nest, const KernelPlan &plan,
                                          const Extent &outer) {
  AxisSet suitable = nest.storesByData() ? 0 : nest.getKeptAxes();
  bool touchesLink = false;
  auto touch = [&](BufferId buffer, const Index &index, bool isPlain) {
    if (!llvm::is_contained(plan.links, buffer))
      return;
    touchesLink = true;
    for (auto [id, axis, stride] : llvm::enumerate(nest.axes, index.strides))
      if (!isPlain || axis.extent == 1 || stride * axis.extent * outer != plan.buffers[buffer].size)
        suitable &= ~axisBit(id);
  };
  for (const Node &node : nest.nodes)
    if (node.readsMemory())
      touch(node.buffer, node.index, node.kind == Node::Kind::Load);
  for (const Store &store : nest.stores)
    touch(store.buffer, store.index, true);
  if (!touchesLink || suitable == 0 || nest.axes.size() >= maxAxes - 4)
    return std::nullopt;
  return std::countr_zero(suitable);
}

static Extent findCommonFactor(const Extent &lhs, const Extent &rhs) {
  if (lhs.isStatic() && rhs.isStatic())
    return std::gcd(lhs.getConstant(), rhs.getConstant());
  if (lhs.divideExactly(rhs))
    return rhs;
  return rhs.divideExactly(lhs) ? lhs : 1;
}

Chain::Chain(const KernelPlan &plan) : nests(plan.nests) {
  auto isEmpty = [&](BufferId link) { return plan.buffers[link].size == 0; };
  if (nests.empty() || llvm::any_of(plan.links, isEmpty))
    return;
  while (true) {
    llvm::SmallVector<AxisId> next;
    std::optional<Extent> common;
    for (const Nest &nest : nests) {
      std::optional<AxisId> axis = findNextAxis(nest, plan, product(shared));
      if (!axis)
        return;
      next.push_back(*axis);
      const Extent &extent = nest.axes[*axis].extent;
      common = common ? findCommonFactor(*common, extent) : extent;
    }
    if (*common == 1)
      return;
    AxisId place = shared.size();
    for (auto [nest, axis] : llvm::zip_equal(nests, next)) {
      Extent rest = nest.axes[axis].extent = *nest.axes[axis].extent.divideExactly(*common);
      nest.insertAxis(place, {*common});
      nest.forEachIndex(
          [&](Index &index) { index.strides[place] = index.strides[axis + 1] * rest; });
      nest.update();
    }
    shared.push_back(*common);
  }
}

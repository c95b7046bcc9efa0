// Each schedule records the branches that lead to it, from which the entry point rebuilds the tree.

#include "Versions.h"

#include "Nest/AxisOrder.h"

using namespace mlir;
using namespace gk;

void gk::scheduleEither(const Extent &condition, KernelPlan &plan, Schedules &schedules,
                        function_ref<void()> then, function_ref<void()> otherwise) {
  if (condition.isStatic())
    return condition == 1 ? then() : otherwise();
  auto scheduleIf = [&](bool holds, function_ref<void()> schedule) {
    size_t scheduleCount = schedules.size();
    schedule();
    for (std::unique_ptr<Schedule> &added : llvm::drop_begin(schedules, scheduleCount))
      added->path.insert(added->path.begin(), {condition, holds});
  };
  scheduleIf(false, otherwise);
  size_t bufferCount = plan.buffers.size();
  scheduleIf(true, then);
  // These take no room unless they are used. The other side's sizes would get a negative term, and
  // could then not be compared with others to share their slots.
  for (Buffer &added : llvm::drop_begin(plan.buffers, bufferCount))
    if (added.kind == Buffer::Kind::Temporary)
      added.size *= condition;
}

Extent gk::hasOnePoint(const Nest &nest, AxisSet axes, SizeAnalysis &sizes) {
  return sizes.isWithin(nest.countPoints(axes), 1, 1);
}

Nest gk::dropAxes(Nest nest, AxisSet axes, const SizeAnalysis &sizes) {
  // Every factor of a product that is 1 is 1 too, which may make strides static.
  Extent points = nest.countPoints(axes);
  bool isProduct = points.getConstant() == 0 && points.getTerms().size() == 1;
  auto simplify = [&](Extent &extent) {
    extent = extent.substitute(
        [&](SymbolId id) { return isProduct && points.mentions(id) ? 1 : Extent::symbol(id); });
  };
  nest.forEachIndex([&](Index &index) {
    simplify(index.offset);
    llvm::for_each(index.strides, simplify);
  });
  for (auto [id, axis] : llvm::enumerate(nest.axes))
    if (axes & axisBit(id))
      axis.extent = 1;
    else
      simplify(axis.extent);
  orderAxes(nest, sizes);
  return nest;
}

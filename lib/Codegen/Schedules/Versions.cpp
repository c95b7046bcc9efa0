// A condition is a polynomial that is 0 or 1, so nested conditions multiply.

#include "Versions.h"

#include "Fusion/AxisOrder.h"

using namespace mlir;
using namespace gk;

void gk::scheduleEither(const Extent &condition, KernelPlan &plan, Schedules &schedules,
                        function_ref<void()> then, function_ref<void()> otherwise) {
  auto scheduleIf = [&](const Extent &holds, function_ref<void()> schedule) {
    if (holds == 0)
      return;
    size_t scheduleCount = schedules.size(), bufferCount = plan.buffers.size();
    schedule();
    for (std::unique_ptr<Schedule> &added : llvm::drop_begin(schedules, scheduleCount))
      added->condition *= holds;
    // With a negative term, a size could not be compared with others to share their slots.
    for (Buffer &added : llvm::drop_begin(plan.buffers, bufferCount))
      if (added.kind == Buffer::Kind::Temporary && holds.isKnownNonNegative())
        added.size *= holds;
  };
  scheduleIf(1 - condition, otherwise);
  scheduleIf(condition, then);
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

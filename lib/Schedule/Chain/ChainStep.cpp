// A tile's nests are ordinary ones, whose indices hold the tile's place as symbols.

#include "ChainStep.h"

#include "Nest/AxisOrder.h"
#include "Nest/CostModel.h"
#include "Schedule/Fields.h"

using namespace mlir;
using namespace gk;

static Nest cutToTile(Nest nest, const ChainStep &step, const Scheduler &scheduler) {
  auto move = [&](Index &index) {
    for (auto [start, stride] : llvm::zip(step.starts, index.strides))
      index.offset += start * stride;
  };
  auto isLink = [&](BufferId buffer) { return llvm::is_contained(scheduler.plan.links, buffer); };
  for (Node &node : nest.nodes)
    if (node.hasIndex() && !(node.readsMemory() && isLink(node.buffer)))
      move(node.index);
  for (Store &store : nest.stores)
    if (!isLink(store.buffer))
      move(store.index);
  for (Axis &axis : MutableArrayRef(nest.axes).take_front(step.starts.size()))
    axis.extent = 1;
  nest.axes[step.starts.size() - 1].extent = step.length;
  orderAxes(nest, scheduler.sizes);
  return nest;
}

static void placeTiles(ChainStep &step, int64_t rows, Scheduler &scheduler) {
  const Extent &extent = step.nest.axes.back().extent;
  step.rows = rows = extent.isStatic() ? std::min(rows, extent.getConstant()) : rows;
  for (size_t axis = 0; axis < step.nest.axes.size(); ++axis)
    step.starts.push_back(scheduler.sizes.getLocal(static_cast<int64_t>(axis) + 1, 1));
  if (extent == rows)
    step.starts.back() = 0;
  int64_t last = extent.isStatic() ? extent.getConstant() % rows : 1;
  step.length = last == 0 || rows == 1 ? rows : scheduler.sizes.getLocal(0, rows);
  scheduler.facts.emplace_back(step.length, SizeRange{last, rows});
}

/// Threads are counted by the work of all the nests, in terms of the costliest.
static void weighWork(ChainStep &step, const Scheduler &scheduler) {
  double total = 0, most = -1;
  for (const Nest &nest : scheduler.plan.nests) {
    Extent points = nest.countPoints(~AxisSet(0));
    double cycles = scheduler.sizes.estimate(points) * getPointCycles(nest);
    total += cycles;
    if (std::exchange(most, std::max(most, cycles)) < cycles)
      step.points = points;
  }
  step.pointCycles = std::max(total, 1.0) / std::max(scheduler.sizes.estimate(step.points), 1.0);
}

void gk::applyChain(Attribute given, Scheduler &scheduler,
                    function_ref<void(ArrayRef<Nest>)> applyNests) {
  KernelPlan &plan = scheduler.plan;
  auto tiling = dyn_cast<ChainAttr>(given);
  if (!tiling)
    return (void)scheduler.refuseKind(given, "a chain", "#gk.chain");
  Chain chain(plan);
  if (chain.shared.empty())
    return (void)scheduler.refuse("its nests share no outer axis of what passes between them");
  Fields fields(scheduler, given);
  Nest outer;
  int64_t axis = fields.number("axis", tiling.getAxis(), 0, {0, std::ssize(chain.shared) - 1},
                               "the nests share no other axes");
  for (const Extent &extent : ArrayRef(chain.shared).take_front(axis + 1))
    outer.axes.push_back({extent});
  auto step = std::make_unique<ChainStep>("chain", outer, plan, scheduler.machine, scheduler.sizes);
  placeTiles(*step, fields.number("rows", tiling.getRows(), 1, {1, 1 << 16}), scheduler);
  weighWork(*step, scheduler);

  size_t bufferCount = plan.buffers.size();
  scheduler.isWithinTile = true;
  applyNests(llvm::map_to_vector<0>(
      chain.nests, [&](const Nest &nest) { return cutToTile(nest, *step, scheduler); }));
  if (plan.buffers.size() != bufferCount)
    scheduler.refuse("a nest needs a temporary of its own, which a tile cannot have");
  if (!scheduler.refusal.empty())
    return;

  // A tile never has room for more rows than there are.
  Extent rows = step->rows;
  if (const Extent &all = outer.axes.back().extent; !all.isStatic())
    rows += scheduler.sizes.isWithin(all, 0, step->rows) * (all - rows);
  for (BufferId link : plan.links) {
    Extent whole = std::exchange(plan.buffers[link].size, 0);
    step->links.emplace_back(link, *whole.divideExactly(outer.countPoints(~AxisSet(0))) * rows);
  }
  step->steps = std::exchange(scheduler.steps, {});
  step->hasShortLoops = llvm::any_of(step->steps, std::mem_fn(&KernelStep::hasShortLoops));
  scheduler.steps.push_back(std::move(step));
}

SmallVector<const KernelStep *> gk::listPlainSteps(const KernelSteps &steps) {
  SmallVector<const KernelStep *> plain;
  for (const std::unique_ptr<KernelStep> &step : steps)
    if (const auto *chain = dyn_cast<ChainStep>(step.get()))
      plain.append(listPlainSteps(chain->steps));
    else
      plain.push_back(step.get());
  return plain;
}

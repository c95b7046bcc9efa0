// Chooses which factor of a matrix product is packed, and the sizes of its tiles.

#include "Contraction.h"

#include "Packing.h"
#include "Versions.h"

#include "Nest/Contraction.h"

using namespace mlir;
using namespace gk;

using Panels = ContractionStep::Panels;

namespace {
/// The parts that the axes and factors of a nest play.
struct Roles {
  Node scalars, panel;
  Type accumulator;
  AxisId columnAxis;
  /// Axes that only `scalars` tells apart, and that count as one. Outermost first.
  SmallVector<AxisId> rowAxes;
};
} // namespace

static Roles assignRoles(Nest &nest, const Contraction &contraction) {
  NodeId scalars = contraction.lhs.load;
  Roles roles{nest.nodes[scalars], nest.nodes[contraction.rhs.load], contraction.accumulator};
  AxisSet rows = contraction.rows;
  roles.columnAxis = getInnermost(contraction.columns);
  AxisId axis = getInnermost(rows);
  for (bool walksAsOne = true; walksAsOne; --axis) {
    roles.rowAxes.insert(roles.rowAxes.begin(), axis);
    if (axis == 0 || !(rows & axisBit(axis - 1)))
      break;
    nest.forEachIndex([&](Index &index) {
      walksAsOne &= &index == &nest.nodes[scalars].index ||
                    index.strides[axis - 1] == index.strides[axis] * nest.axes[axis].extent;
    });
  }
  return roles;
}

static int64_t countFactorLanes(const Roles &roles, const Machine &machine) {
  return machine.vectorBits / 8 / getElementBytes(roles.accumulator);
}

static Extent countRows(const Roles &roles, const Nest &nest) {
  Extent rows = 1;
  for (AxisId axis : roles.rowAxes)
    rows *= nest.axes[axis].extent;
  return rows;
}

/// 1 if the product gains by reading its panels where they lie, and otherwise 0.
static Extent skipsPacking(const Roles &roles, const Nest &nest, Scheduler &scheduler) {
  Extent rows = countRows(roles, nest), columns = nest.axes[roles.columnAxis].extent;
  if (isPackable(roles.panel, nest, scheduler.plan) ||
      roles.panel.index.strides[roles.columnAxis] != 1 ||
      !std::has_single_bit(nest.getReducedAxes()))
    return 0;
  // A square result cannot be both short and wide.
  if (rows == columns)
    return 0;
  // Each tile of rows widens the panel again, which is slow in software.
  bool widensSlowly = roles.panel.element.isF16() && !scheduler.machine.hasHalfConversion;
  // Its blocks are shallow, so a deep product would have very many to add up.
  constexpr int64_t maxDepth = 1 << 14;
  return scheduler.sizes.isWithin(nest.countPoints(nest.getReducedAxes()), 1, maxDepth) *
         scheduler.sizes.isWithin(rows, 1, widensSlowly ? 4 : ContractionStep::fewRows) *
         scheduler.sizes.isWithin(columns, ContractionStep::maxPanelWidth);
}

/// The share of the time that would go to useful multiplications.
static double rate(const Roles &roles, const Nest &nest, Scheduler &scheduler) {
  auto lanes = static_cast<double>(countFactorLanes(roles, scheduler.machine));
  double columns = std::max(scheduler.sizes.estimate(nest.axes[roles.columnAxis].extent), 1.0),
         rows = 1;
  for (AxisId axis : roles.rowAxes)
    rows *= std::max(scheduler.sizes.estimate(nest.axes[axis].extent), 1.0);
  bool isReady =
      isPackable(roles.panel, nest, scheduler.plan) || skipsPacking(roles, nest, scheduler) == 1;
  double packingRows = isReady ? 1 : roles.panel.index.strides[roles.columnAxis] == 1 ? 8 : 16;
  double turning =
      roles.columnAxis == getInnermost(nest.getKeptAxes())
          ? 0
          : 16 / std::max(scheduler.sizes.estimate(nest.countPoints(nest.getReducedAxes())), 1.0);
  double narrowness = 0.5 * lanes / std::min(columns, 4 * lanes);
  return columns / (std::ceil(columns / lanes) * lanes) /
         (1 + packingRows / std::min(rows, 192.0) + turning + narrowness);
}

/// Of the sizes from `most` down to `least`, the one that wastes the least of `extent`.
static int64_t chooseTileSide(int64_t extent, int64_t least, int64_t most) {
  int64_t count = std::max<int64_t>(extent, 1), best = std::min(most, count);
  for (int64_t side = best; side >= least; --side)
    if (static_cast<double>(roundUp(count, side)) <
        0.96 * static_cast<double>(roundUp(count, best)))
      best = side;
  return best;
}

/// The heights of the tiles whose rows are `registers` long.
static SmallVector<int64_t> chooseHeights(const Extent &rows, int64_t registers,
                                          const Machine &machine) {
  // Three quarters of the registers accumulate.
  int64_t most =
      std::min<int64_t>(machine.vectorRegisters * 3 / 4 / registers, ContractionStep::maxTileRows);
  if (rows.isStatic())
    return {chooseTileSide(rows.getConstant(), most * 2 / 3, most)};
  SmallVector<int64_t> heights;
  for (int64_t height = most; height > 1; height -= height > 4 ? 2 : 1)
    heights.push_back(height);
  return heights;
}

/// Makes a narrow factor read a wide copy, since each element is used many times.
static void widen(Node &factor, Type wide, Scheduler &scheduler) {
  if (wide == factor.element)
    return;
  Extent size = scheduler.plan.buffers[factor.buffer].size;
  BufferId copy = scheduler.plan.add({Buffer::Kind::Temporary, wide, size});
  scheduler.apply(makeCopy(scheduler.plan, factor.buffer, copy), nullptr);
  factor.buffer = copy;
  factor.element = wide;
}

static void addMatMul(Nest nest, Roles roles, Panels panels, Scheduler &scheduler) {
  int64_t lanes = countFactorLanes(roles, scheduler.machine);
  int64_t width = std::min<int64_t>(lanes * scheduler.machine.vectorRegisters / 8,
                                    ContractionStep::maxPanelWidth);
  Extent columns = nest.axes[roles.columnAxis].extent;
  if (columns.isStatic())
    while (width > lanes && 4 * roundUp(columns.getConstant(), width) >
                                5 * roundUp(columns.getConstant(), width / 2))
      width /= 2;
  widen(roles.scalars, roles.accumulator, scheduler);
  if (panels == Panels::Copied)
    widen(roles.panel, roles.accumulator, scheduler);

  // From here on the nest is the epilogue, with one axis for all the rows.
  nest = Contraction::find(nest)->getEpilogue(nest);
  ContractionStep::Product product{roles.scalars, roles.panel, roles.rowAxes.front(),
                                   roles.columnAxis};
  Extent rowCount = countRows(roles, nest);
  for (AxisId axis : roles.rowAxes)
    product.rowDigits.push_back(
        {nest.axes[axis].extent, std::exchange(product.scalars.index.strides[axis], 0)});
  for (size_t merged = 1; merged < roles.rowAxes.size(); ++merged) {
    nest.eraseAxis(product.rowAxis);
    for (Node *factor : {&product.scalars, &product.panel})
      factor->index.strides.erase(factor->index.strides.begin() + product.rowAxis);
    product.columnAxis -= product.columnAxis > product.rowAxis ? 1 : 0;
  }
  nest.axes[product.rowAxis].extent = rowCount;
  nest.update();

  bool narrows = !columns.isStatic() && panels != Panels::Unpacked;
  for (int64_t least = narrows ? lanes : width; width >= least; width /= 2)
    product.tiles.push_back({width, chooseHeights(rowCount, width / lanes, scheduler.machine)});
  product.panels = panels;
  product.accumulator = roles.accumulator;
  auto &step = scheduler.add<ContractionStep>("matmul", std::move(nest));
  step.product = std::move(product);
  step.pointCycles = 0.5 / static_cast<double>(step.widths.native);
}

static void addContraction(Nest nest, Scheduler &scheduler) {
  Contraction contraction = *Contraction::find(nest);
  Roles roles = assignRoles(nest, contraction),
        swapped = assignRoles(nest, contraction.transpose());
  if (rate(swapped, nest, scheduler) > rate(roles, nest, scheduler))
    std::swap(roles, swapped);
  auto add = [&](const Roles &chosen) {
    auto addWith = [&](Panels panels) { addMatMul(nest, chosen, panels, scheduler); };
    branch(
        skipsPacking(chosen, nest, scheduler), scheduler, [&] { addWith(Panels::Unpacked); },
        [&] {
          addWith(isPackable(chosen.panel, nest, scheduler.plan) ? Panels::Packed : Panels::Copied);
        });
  };
  // Only the packed copy of a constant may be kept.
  if (isPackable(roles.panel, nest, scheduler.plan) ||
      isPackable(swapped.panel, nest, scheduler.plan))
    return add(roles);

  AxisSet kept = nest.getKeptAxes(), rows = kept & roles.scalars.axes & ~roles.panel.axes,
          columns = kept & roles.panel.axes & ~roles.scalars.axes;
  // Rows that nearly fill a register or two are cheaper to pack than all the columns to transpose.
  auto addEither = [&] {
    Extent swaps = 0, count = nest.countPoints(rows);
    int64_t lanes = countFactorLanes(roles, scheduler.machine);
    if (!count.isStatic() && std::has_single_bit(rows) &&
        roles.panel.index.strides[roles.columnAxis] != 1)
      for (int64_t full : {lanes, 2 * lanes})
        swaps += scheduler.sizes.isWithin(count, full * 3 / 4 + 1, full);
    branch(swaps, scheduler, [&] { add(swapped); }, [&] { add(roles); });
  };
  // A factor that turns out to be a vector leaves a reduction, which needs no packing.
  auto addReductionOr = [&](AxisSet axes, function_ref<void()> otherwise) {
    branch(
        scheduler.sizes.isWithin(nest.countPoints(axes), 1, 1), scheduler,
        [&] { scheduler.apply(dropAxes(nest, axes, scheduler.sizes), nullptr); }, otherwise);
  };
  addReductionOr(columns, [&] {
    // With as many rows as columns, few rows are little work.
    if (nest.countPoints(rows) == nest.countPoints(columns))
      add(roles);
    else
      addReductionOr(rows, addEither);
  });
}

const ScheduleFamily gk::contractionFamily{
    [](const Nest &nest, Scheduler &) -> Quantities {
      return {Quantity::ofAxes("depth", nest, nest.getReducedAxes())};
    },
    [](const Nest &, Scheduler &scheduler) -> Attribute {
      return MatMulAttr::get(scheduler.context);
    },
    [](Nest nest, Attribute schedule, Scheduler &scheduler) {
      if (!isa<MatMulAttr>(schedule))
        return scheduler.refuseKind(schedule, "a matrix product", "#gk.matmul");
      addContraction(std::move(nest), scheduler);
      return schedule;
    }};

// A unit has enough points to hide the cost of finding it, and few enough to share out evenly.

#include "Map.h"

#include "Versions.h"

using namespace mlir;
using namespace gk;

bool gk::runsAcross(const Index &index, AxisId inner, AxisId cross, const SizeAnalysis &sizes) {
  return index.strides[cross] == 1 && std::abs(sizes.estimate(index.strides[inner])) > 4;
}

/// The axis along which the most accesses run that the inner axis cannot reach.
static std::optional<AxisId> findCrossAxis(const Nest &nest, const SizeAnalysis &sizes) {
  AxisId inner = nest.axes.size() - 1;
  SmallVector<unsigned> votes(nest.axes.size());
  auto vote = [&](const Index &index) {
    for (AxisId axis = 0; axis < inner; ++axis)
      votes[axis] += runsAcross(index, inner, axis, sizes) ? 1 : 0;
  };
  for (const Node &node : nest.nodes)
    if (node.kind == Node::Kind::Load)
      vote(node.index);
  for (const Store &store : nest.stores)
    vote(store.index);
  auto *most = llvm::max_element(votes);
  return *most == 0 ? std::nullopt : std::optional<AxisId>(most - votes.begin());
}

static Quantities listMapQuantities(const Nest &nest, Scheduler &scheduler) {
  AxisSet all = nest.getKeptAxes(), inner = axisBit(nest.axes.size() - 1);
  std::optional<AxisId> cross = findCrossAxis(nest, scheduler.sizes);
  return {Quantity::ofAxes("columns", nest, inner),
          Quantity::ofAxes("rows", nest, cross ? axisBit(*cross) : all & ~inner),
          Quantity::ofAxes("points", nest, all)};
}

static Attribute chooseMap(const Nest &nest, Scheduler &scheduler) {
  auto map = getBlank<MapAttr>(scheduler.context);
  if (!findCrossAxis(nest, scheduler.sizes))
    return map;
  // With a side of 1, there may be nothing left to transpose.
  Quantities quantities = listMapQuantities(nest, scheduler);
  Versions versions;
  for (const Quantity &side : ArrayRef(quantities).take_front(2))
    if (!side.count.isStatic() &&
        !findCrossAxis(dropAxes(nest, side.axes, scheduler.sizes), scheduler.sizes))
      versions.push_back({{isOne(side.name)}, map});
  return chooseVersions(quantities, versions, getBlank<TileAttr>(scheduler.context), scheduler);
}

static Attribute applyPlainMap(Nest nest, MapAttr given, Scheduler &scheduler) {
  Fields fields(scheduler, given);
  SmallVector<int64_t> order = fields.order(nest, given.getOrder());
  auto &step = scheduler.add<MapStep>("map", std::move(nest));
  int64_t lanes = fields.lanes(step, given.getLanes(), step.widths.wide);

  auto loops = listInnermostLoops(step.nest, step.nest.getKeptAxes(), step.widths);
  step.loop = fields.vectorAxes(given.getVectorAxes(), chooseVectorAxes(loops, step.widths), loops);
  step.loop.mayRepeat = given.getOverlapTail().value_or(prefersOverlappingTails(scheduler.machine));

  auto points = static_cast<int64_t>(std::clamp(2048 / step.pointCycles, 256.0, 8192.0));
  int64_t unit = fields.unit(given.getUnit(), roundUpToPowerOfTwo(points));
  step.unitPoints = roundUp(unit, step.loop.countPoints());

  Prefetching &prefetching = step.prefetching;
  prefetching.find(step.nest, scheduler);
  int64_t prefetch =
      fields.threshold("prefetch", given.getPrefetch(), prefetching.chooseLoopThreshold(step));
  prefetching.fromPoints = prefetching.toPoints(prefetch);

  return MapAttr::get(scheduler.context, order, lanes, std::ssize(step.loop.within) + 1,
                      step.loop.mayRepeat, unit, prefetch,
                      prefetching.settleDistance(fields, given.getPrefetchBytes()));
}

static Attribute applyTiles(Nest nest, TileAttr given, Scheduler &scheduler) {
  constexpr int64_t side = 64, mostSide = 256;
  Fields fields(scheduler, given);
  SmallVector<int64_t> order = fields.order(nest, given.getOrder());
  auto &step = scheduler.add<TileStep>("tile", std::move(nest));
  step.hasShortLoops = true;
  int64_t lanes = fields.lanes(step, given.getLanes(), std::min(step.widths.wide, side));
  AxisId inner = order.size() - 1;
  step.loop = walkAxis(step.nest, inner, lanes, step.widths);

  // The field numbers the axes as `order` does.
  step.rowAxis = findCrossAxis(step.nest, scheduler.sizes).value_or(inner - 1);
  if (std::optional<int64_t> axis = given.getRowAxis()) {
    if (AxisId place = llvm::find(order, *axis) - order.begin(); place < inner)
      step.rowAxis = place;
    else
      fields.refuse("row_axis", Twine(*axis),
                    "an axis from 0 to " + Twine(inner) + " other than the innermost, which is " +
                        Twine(order.back()));
  }

  auto getMost = [&](AxisId axis) {
    const Extent &extent = step.nest.axes[axis].extent;
    return extent.isStatic() ? extent.getConstant() : SizeRange::infinity;
  };
  // A short side leaves room for more of the other.
  auto chooseSide = [&](AxisId other, int64_t mostOfOther) {
    return side * side / roundUpToPowerOfTwo(std::clamp<int64_t>(getMost(other), 16, mostOfOther));
  };
  int64_t columns = chooseSide(step.rowAxis, side);
  step.columns = fields.number("columns", given.getColumns(), columns, {1, mostSide});
  step.rows = fields.number("rows", given.getRows(), chooseSide(inner, columns), {1, mostSide});
  int64_t unit = fields.unit(given.getUnit(), side * side);
  int64_t points =
      std::min(step.columns, getMost(inner)) * std::min(step.rows, getMost(step.rowAxis));
  step.tilesPerUnit = std::max<int64_t>(unit / std::max<int64_t>(points, 1), 1);

  Prefetching &prefetching = step.prefetching;
  prefetching.find(step.nest, scheduler);
  int64_t prefetch =
      fields.threshold("prefetch", given.getPrefetch(), prefetching.chooseThreshold(step.nest));
  prefetching.fromPoints = prefetching.toPoints(prefetch);

  return TileAttr::get(scheduler.context, order, lanes, order[step.rowAxis], step.rows,
                       step.columns, unit, prefetch);
}

static Attribute applyMap(Nest nest, Attribute schedule, Scheduler &scheduler) {
  if (auto map = dyn_cast<MapAttr>(schedule))
    return applyPlainMap(std::move(nest), map, scheduler);
  if (nest.axes.size() == 1)
    return scheduler.refuseKind(schedule, "a nest of one axis that reduces nothing", "#gk.map");
  if (auto tile = dyn_cast<TileAttr>(schedule))
    return applyTiles(std::move(nest), tile, scheduler);
  return scheduler.refuseKind(schedule, "a nest that reduces nothing", "#gk.map or #gk.tile");
}

const ScheduleFamily gk::mapFamily{listMapQuantities, chooseMap, applyMap};

// Nests without a reduction: the map schedule, and the tile schedule for operands that disagree on
// the inner axis.

#include "Schedule.h"
#include "Transpose.h"
#include "Versions.h"

#include "Nest/CostModel.h"

using namespace mlir;
using namespace gk;

/// The points of a unit: enough to hide the cost of finding it, and few enough to share out evenly.
static int64_t choosePoints(const Nest &nest) {
  return roundUpToPowerOfTwo(
      static_cast<int64_t>(std::clamp(2048 / getPointCycles(nest), 256.0, 8192.0)));
}

namespace {

class MapSchedule : public Schedule {
public:
  MapSchedule(Nest nest, const KernelPlan &plan, const Setting &setting)
      : Schedule("map", std::move(nest), plan, setting), loop(walkInnermost(getAllAxes())) {}

  Tiling divide(Code &code) const override {
    int64_t vector = loop.getWholeLanes().countPoints();
    return Tiling(joinRows(code)).fill(getAllAxes(), roundUp(choosePoints(nest), vector));
  }

private:
  /// The whole box. If no operand turns out to broadcast at run time, its rows are one long row.
  Box joinRows(Code &code) const {
    Box box = getWholeBox(code, nest);
    AxisId inner = box.size() - 1;
    for (AxisId outer = inner; outer-- > 0 && !box[inner].count.isStatic();) {
      Int length = box[inner].count, gaps = 0;
      bool neverJoins = false;
      nest.forEachIndex([&](const Index &index) {
        neverJoins |= (index.strides[outer] == 0) != (index.strides[inner] == 0);
        Int gap =
            code.evaluate(index.strides[outer]) - code.evaluate(index.strides[inner]) * length;
        gaps = larger(gaps, larger(gap, 0 - gap));
      });
      if (neverJoins)
        break;
      Value joins = code.compare(Code::Predicate::eq, gaps, 0);
      box[inner] = {0, code.select(joins, length * box[outer].count, length)};
      box[outer] = {0, code.select(joins, 1, box[outer].count)};
    }
    return box;
  }

  void emitUnit(Code &code, const Box &unit) const override {
    choosePrefetching(code, [&](bool prefetches) {
      HeldNodes none;
      Point corner(code, nest, plan, unit, none);
      auto writes = corner.getWrites(nest.stores);
      corner.forEachVector(getAllAxes(), allowRepeats(code, loop), [&](Point &point) {
        point.write(writes);
        if (prefetches)
          prefetchStreams(code, point);
      });
    });
  }

  VectorLoop loop;
};

class TileSchedule : public Schedule {
public:
  TileSchedule(Nest nest, const KernelPlan &plan, const Setting &setting, AxisId cross)
      : Schedule("tile", std::move(nest), plan, setting), inner(this->nest.axes.size() - 1),
        cross(cross) {
    hasShortLoops = true;
  }

  Tiling divide(Code &code) const override {
    int64_t points = std::min(along, getMost(inner)) * std::min(across, getMost(cross));
    return Tiling(getWholeBox(code, nest))
        .cut(inner, chooseLength(code, inner), along)
        .cut(cross, chooseLength(code, cross), across)
        .fill(getOuterAxes(), countFitting(side * side, points));
  }

private:
  static constexpr int64_t side = 64;

  AxisSet getOuterAxes() const { return getAllAxes() & ~axisBit(inner) & ~axisBit(cross); }
  int64_t getMost(AxisId axis) const {
    const Extent &extent = nest.axes[axis].extent;
    return extent.isStatic() ? extent.getConstant() : Interval::unbounded;
  }
  /// A short side leaves room for more of the other.
  int64_t chooseSide(AxisId other, int64_t mostOfOther) const {
    return side * side / roundUpToPowerOfTwo(std::clamp<int64_t>(getMost(other), 16, mostOfOther));
  }

  /// A last tile that is thinner than a square is slow if its size is unknown, so all tiles then
  /// are shorter. That leaves it thin only where there are many of them.
  Int chooseLength(Code &code, AxisId axis) const {
    int64_t most = axis == inner ? along : across, square = getLongestSide(code.machine);
    Int count = code.evaluate(nest.axes[axis].extent);
    if (count.isStatic())
      return most;
    Value endsThinly = code.compare(Code::Predicate::ult, count % most - 1, square - 1);
    return code.select(endsThinly, most - square, most);
  }

  void emitUnit(Code &code, const Box &unit) const override {
    SmallVector<Int> toNext(nest.axes.size());
    for (AxisId axis = nest.axes.size(); axis-- > 0;) {
      Int step = axis == inner || axis == cross ? chooseLength(code, axis) : 1;
      if (!step.isStatic() || step.getConstant() < getMost(axis)) {
        toNext[axis] = step * needsPrefetching(code);
        break;
      }
    }
    Tiling(unit).fill(getOuterAxes(), 1).forEachBlock(code, [&](const Box &tile) {
      emitTile(code, nest, plan, tile, HeldNodes(), walk(inner, std::min(widths.wide, side)), cross,
               toNext);
    });
  }

  AxisId inner, cross;
  int64_t along = chooseSide(cross, side), across = chooseSide(inner, along);
};

} // namespace

/// The axis along which the most accesses run that the inner axis cannot reach.
static std::optional<AxisId> findCrossAxis(Nest &nest, const SizeAnalysis &sizes) {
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

void gk::scheduleMap(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  auto addMap = [&](Nest &map) {
    schedules.push_back(std::make_unique<MapSchedule>(std::move(map), plan, setting));
  };
  std::optional<AxisId> cross = findCrossAxis(nest, setting.sizes);
  if (!cross)
    return addMap(nest);
  // With a side of 1, there may be nothing left to transpose.
  auto addMapWithout = [&](AxisId side, function_ref<void()> otherwise) {
    Nest flat = dropAxes(nest, axisBit(side), setting.sizes);
    Extent isFlat =
        findCrossAxis(flat, setting.sizes) ? 0 : hasOnePoint(nest, axisBit(side), setting.sizes);
    scheduleEither(isFlat, plan, schedules, [&] { addMap(flat); }, otherwise);
  };
  addMapWithout(nest.axes.size() - 1, [&] {
    addMapWithout(*cross, [&] {
      schedules.push_back(std::make_unique<TileSchedule>(std::move(nest), plan, setting, *cross));
    });
  });
}

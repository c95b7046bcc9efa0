// Nests whose reduced axes must run in order: scans and scatters.

#include "Schedule.h"

using namespace mlir;
using namespace gk;

namespace {

class ScanSchedule : public Schedule {
public:
  ScanSchedule(Nest from, const KernelPlan &plan, const Setting &setting)
      : Schedule("scan", std::move(from), plan, setting), scan(*nest.find(Node::Kind::Scan)),
        type(getAccumulatorType(scan.element)) {}

  Tiling divide(Code &code) const override {
    Tiling units(getWholeBox(code, nest));
    if (!nest.axes.back().isReduced)
      return units.fill(nest.getKeptAxes(), 2 * widths.wide);
    Int length = code.evaluate(nest.countPoints(nest.getReducedAxes()));
    return units.fill(nest.getKeptAxes(), countFitting(4096, length));
  }

private:
  Value getIdentity(Code &code, int64_t lanes) const {
    return code.math.constant(ElementMath::identity(scan.combiner, type), lanes);
  }

  /// Each lane combined with those before it, in steps that double.
  Value scanLanes(Code &code, Value terms, const Lanes &lanes) const {
    int64_t count = lanes.count();
    if (Value mask = lanes.getMask(code))
      terms = code.emit<LLVM::SelectOp>(mask, terms, getIdentity(code, count));
    for (int64_t distance = 1; distance < count; distance *= 2) {
      Value earlier = code.shuffle(getIdentity(code, count), terms, count,
                                   [&](int64_t lane) { return count + lane - distance; });
      terms = code.math.combine(scan.combiner, type, earlier, terms);
    }
    return terms;
  }

  void emitUnit(Code &code, const Box &unit) const override {
    HeldNodes none;
    Point corner(code, nest, plan, unit, none);
    auto writes = corner.getWrites(nest.stores);
    bool alongLanes = nest.axes.back().isReduced;
    VectorLoop loop = walk(nest.axes.size() - 1, alongLanes ? widths.native : widths.wide);
    auto step = [&](Point &point) {
      int64_t count = point.lanes.count();
      Value terms = point.getLanes(scan.operands.front(), type);
      if (alongLanes)
        terms = scanLanes(code, terms, point.lanes);
      Value running =
          code.math.combine(scan.combiner, type, code.splat(code.carried[0], count), terms);
      code.carried[0] = alongLanes ? code.extract(running, count - 1, 1) : running;
      point.define(&scan - nest.nodes.data(), code.math.convert(running, type, scan.element));
      point.write(writes);
    };
    auto run = [&](Point &start) {
      code.carried = {getIdentity(code, start.lanes.count())};
      if (alongLanes)
        start.forEachVector(nest.getReducedAxes(), loop, step);
      else
        start.forEach(nest.getReducedAxes(), step);
      code.carried.clear();
    };
    if (alongLanes)
      corner.forEach(nest.getKeptAxes(), run);
    else
      corner.forEachVector(nest.getKeptAxes(), loop, run);
  }

  const Node &scan;
  Type type;
};

/// A unit owns some of the target's rows. It reads every index, and applies the updates that are
/// its.
class ScatterSchedule : public Schedule {
public:
  ScatterSchedule(Nest from, const KernelPlan &plan, const Setting &setting)
      : Schedule("scatter", std::move(from), plan, setting) {}

  Tiling divide(Code &code) const override {
    Int rows = code.evaluate(nest.scatter->rowCount);
    // For short rows, reading the indices is most of the work, and no thread would be spared it.
    Int parts = larger(smaller(code.evaluate(nest.scatter->rowStride) / 16, 64), 1);
    return Tiling({Interval(0, rows)}).cut(0, larger(divideUp(rows, parts), 1));
  }

  void emitUnits(Code &code, const Int &begin, const Int &end) const override {
    Tiling units = divide(code);
    Interval first = units.getBlock(begin).front(), last = units.getBlock(end - 1).front();
    emitUnit(code, {Interval(first.begin, last.begin + last.count - first.begin)});
  }

private:
  void emitUnit(Code &code, const Box &unit) const override {
    const Scatter &scatter = *nest.scatter;
    HeldNodes none;
    Box whole = getWholeBox(code, nest);
    Point(code, nest, plan, whole, none).forEach(nest.getReducedAxes(), [&](Point &update) {
      Int row = update.getInteger(scatter.row);
      code.when(code.compare(Code::Predicate::ult, row - unit[0].begin, unit[0].count), [&] {
        auto [value, target] = Point::Write(update.getWrites(nest.stores).front());
        target.base =
            code.advance(target.base, target.element, row * code.evaluate(scatter.rowStride));
        VectorLoop loop = walk(getInnermost(nest.getKeptAxes()), widths.wide);
        update.forEachVector(nest.getKeptAxes(), loop, [&](Point &point) {
          Value result = point.getLanes(value, target.element);
          if (scatter.combiner)
            result =
                code.math.combine(*scatter.combiner, target.element, point.load(target), result);
          point.store(result, target);
        });
      });
    });
  }
};

} // namespace

void gk::scheduleScan(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  schedules.push_back(std::make_unique<ScanSchedule>(std::move(nest), plan, setting));
}

void gk::scheduleScatter(Nest nest, KernelPlan &plan, const Setting &setting,
                         Schedules &schedules) {
  schedules.push_back(std::make_unique<ScatterSchedule>(std::move(nest), plan, setting));
}

// Scans. The reduced axis runs in order, either across the lanes or along them.

#include "Schedule.h"
#include "Versions.h"

#include "Codegen/Emit/RunningTotal.h"

using namespace mlir;
using namespace gk;

namespace {

class ScanSchedule : public Schedule {
public:
  ScanSchedule(Nest from, const KernelPlan &plan, const Setting &setting, bool isShort)
      : Schedule("scan", std::move(from), plan, setting), scan(*nest.find(Node::Kind::Scan)),
        narrow(getAccumulatorType(scan.element)), total(scan.combiner, narrow, !isShort) {}

  Tiling divide(Code &code) const override {
    Tiling units(getWholeBox(code, nest));
    if (!nest.axes.back().isReduced)
      return units.fill(nest.getKeptAxes(), 2 * widths.wide);
    Int length = code.evaluate(nest.countPoints(nest.getReducedAxes()));
    return units.fill(nest.getKeptAxes(), countFitting(4096, length));
  }

private:
  /// Adding -0 changes nothing, not even another -0.
  Value getIdentity(Code &code, int64_t lanes) const {
    bool addsFloats = scan.combiner == Combiner::Sum && total.type.isFloat();
    return code.math.constant(addsFloats ? FloatAttr::get(total.type, -0.0)
                                         : ElementMath::identity(scan.combiner, total.type),
                              lanes);
  }

  /// Each lane combined with those before it. In groups that double, the upper half takes in the
  /// last lane of the lower half, so few shuffles cross between registers.
  Value scanLanes(Code &code, Value terms, const Lanes &lanes) const {
    int64_t count = lanes.count();
    if (Value mask = lanes.getMask(code))
      terms = code.emit<LLVM::SelectOp>(mask, terms, getIdentity(code, count));
    for (int64_t half = 1; half < count; half *= 2) {
      Value earlier = shuffle(code, getIdentity(code, count), terms, count, [&](int64_t lane) {
        return lane & half ? count + lane / half * half - 1 : lane;
      });
      terms = code.math.combine(scan.combiner, total.type, earlier, terms);
    }
    return terms;
  }

  /// Takes the point's terms into the total, which `code` carries, and gives its results.
  Value advance(Code &code, Point &point, bool alongLanes) const {
    int64_t count = point.lanes.count();
    Value terms = point.getLanes(scan.operands.front(), total.type);
    if (!alongLanes) {
      code.carried = total.add(code, code.carried, terms);
      return total.read(code, code.carried);
    }
    terms = scanLanes(code, terms, point.lanes);
    Value results = total.readWith(code, code.carried, terms);
    code.carried = total.add(code, code.carried, extractLanes(code, terms, count - 1, 1));
    return results;
  }

  void emitUnit(Code &code, const Box &unit) const override {
    HeldNodes none;
    Point corner(code, nest, plan, unit, none);
    auto writes = corner.getWrites(nest.stores);
    bool alongLanes = nest.axes.back().isReduced;
    VectorLoop loop = walk(nest.axes.size() - 1, alongLanes ? widths.native : widths.wide);
    auto step = [&](Point &point) {
      Value results = code.math.convert(advance(code, point, alongLanes), total.type, narrow);
      point.define(&scan - nest.nodes.data(), code.math.convert(results, narrow, scan.element));
      point.write(writes);
    };
    auto run = [&](Point &start) {
      code.carried = total.start(code, getIdentity(code, start.lanes.count()));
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
  /// f16 and bf16 are rounded from f32, as after any other op.
  Type narrow;
  RunningTotal total;
};

} // namespace

void gk::scheduleScan(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  const Node &scan = *nest.find(Node::Kind::Scan);
  // So few terms are one block of a sum. f16 and bf16 have bits to spare in f32.
  int64_t fewTerms = getElementBytes(scan.element) == 2 ? 1024 : 32;
  Extent isShort = 0;
  if (scan.combiner == Combiner::Sum && scan.element.isFloat())
    isShort = setting.sizes.isWithin(nest.countPoints(nest.getReducedAxes()), 0, fewTerms);
  auto add = [&](bool holds) {
    schedules.push_back(std::make_unique<ScanSchedule>(nest, plan, setting, holds));
  };
  scheduleEither(isShort, plan, schedules, [&] { add(true); }, [&] { add(false); });
}

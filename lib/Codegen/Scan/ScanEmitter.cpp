// Groups of lanes double within a vector, and the total passes from one vector to the next.

#include "ScanEmitter.h"

using namespace mlir;
using namespace gk;

ScanEmitter::ScanEmitter(const ScanStep &step, const KernelPlan &plan)
    : StepEmitter(step, plan), step(step), scan(*nest.find(Node::Kind::Scan)),
      narrow(getAccumulatorType(scan.element)), total(scan.combiner, narrow, step.hasWideTotal) {}

Tiling ScanEmitter::divide(Code &code) const {
  Tiling units(getWholeBox(code, nest));
  if (!nest.axes.back().isReduced)
    return units.fill(nest.getKeptAxes(), step.unit);
  Int length = code.evaluate(nest.countPoints(nest.getReducedAxes()));
  return units.fill(nest.getKeptAxes(), countFitting(step.unit, length));
}

/// Adding -0 changes nothing, not even another -0.
Value ScanEmitter::getIdentity(Code &code, int64_t lanes) const {
  bool addsFloats = scan.combiner == Combiner::Sum && total.type.isFloat();
  return code.math.constant(addsFloats ? FloatAttr::get(total.type, -0.0)
                                       : ElementMath::identity(scan.combiner, total.type),
                            lanes);
}

/// Each lane combined with those before it. In groups that double, the upper half takes in the
/// last lane of the lower half, so few shuffles cross between registers.
Value ScanEmitter::scanLanes(Code &code, Value terms, const Lanes &lanes) const {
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
Value ScanEmitter::advance(Code &code, Point &point, bool alongLanes) const {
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

void ScanEmitter::emitUnit(Code &code, const Box &unit) const {
  HeldNodes none;
  Point corner(code, nest, plan, unit, none);
  auto writes = corner.getWrites(nest.stores);
  bool alongLanes = nest.axes.back().isReduced;
  auto visit = [&](Point &point) {
    Value results = code.math.convert(advance(code, point, alongLanes), total.type, narrow);
    point.define(&scan - nest.nodes.data(), code.math.convert(results, narrow, scan.element));
    point.write(writes);
  };
  auto run = [&](Point &start) {
    code.carried = total.start(code, getIdentity(code, start.lanes.count()));
    if (alongLanes)
      start.forEachVector(nest.getReducedAxes(), step.loop, visit);
    else
      start.forEach(nest.getReducedAxes(), visit);
    code.carried.clear();
  };
  if (alongLanes)
    corner.forEach(nest.getKeptAxes(), run);
  else
    corner.forEachVector(nest.getKeptAxes(), step.loop, run);
}

// A unit is a run of points in the order of the loops.

#include "MapEmitter.h"

#include "Codegen/Emit/Prefetch.h"

using namespace mlir;
using namespace gk;

/// The whole box. If no operand turns out to broadcast at run time, its rows are one long row.
static Box joinRows(Code &code, const Nest &nest) {
  Box box = getWholeBox(code, nest);
  AxisId inner = box.size() - 1;
  for (AxisId outer = inner; outer-- > 0 && !box[inner].count.isStatic();) {
    Int length = box[inner].count, gaps = 0;
    bool neverJoins = false;
    nest.forEachIndex([&](const Index &index) {
      neverJoins |= (index.strides[outer] == 0) != (index.strides[inner] == 0);
      Int gap = code.evaluate(index.strides[outer]) - code.evaluate(index.strides[inner]) * length;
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

Tiling MapEmitter::divide(Code &code) const {
  return Tiling(joinRows(code, nest)).fill(nest.getKeptAxes(), step.unitPoints);
}

void MapEmitter::emitUnit(Code &code, const Box &unit) const {
  withAndWithoutPrefetches(code, nest, step.prefetching, [&](bool prefetches) {
    HeldNodes none;
    Point corner(code, nest, plan, unit, none);
    auto writes = corner.getWrites(nest.stores);
    corner.forEachVector(nest.getKeptAxes(), protectInputs(step.loop, plan), [&](Point &point) {
      point.write(writes);
      if (prefetches)
        prefetchStreams(point, step.prefetching);
    });
  });
}

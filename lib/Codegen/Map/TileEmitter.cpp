// A unit is one tile, or several small ones.

#include "TileEmitter.h"

#include "Codegen/Emit/Prefetch.h"
#include "Codegen/Emit/Transpose.h"
#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

AxisSet TileEmitter::getOuterAxes() const {
  return nest.getKeptAxes() & ~axisBit(step.loop.axis) & ~axisBit(step.rowAxis);
}

Int TileEmitter::getLength(Code &code, AxisId axis) const {
  int64_t most = axis == step.rowAxis ? step.rows : step.columns;
  int64_t square = getLongestSide(code.machine);
  Int count = code.evaluate(nest.axes[axis].extent);
  if (count.isStatic() || most < 2 * square)
    return most;
  // A last tile that is thinner than a square is slow if its size is unknown, so all tiles then
  // are shorter. That leaves it thin only where there are many of them.
  Value endsThinly = code.compare(Code::Predicate::ult, count % most - 1, square - 1);
  return code.select(endsThinly, most - square, most);
}

Tiling TileEmitter::divide(Code &code) const {
  return Tiling(getWholeBox(code, nest))
      .cut(step.loop.axis, getLength(code, step.loop.axis), step.columns)
      .cut(step.rowAxis, getLength(code, step.rowAxis), step.rows)
      .fill(getOuterAxes(), step.tilesPerUnit);
}

void TileEmitter::emitUnit(Code &code, const Box &unit) const {
  SmallVector<Int> toNext(nest.axes.size());
  for (AxisId axis = nest.axes.size(); axis-- > 0;) {
    Int length = getOuterAxes() & axisBit(axis) ? 1 : getLength(code, axis);
    if (const Extent &extent = nest.axes[axis].extent;
        !extent.isStatic() || length.getConstant() < extent.getConstant()) {
      toNext[axis] = length * hasPoints(code, nest, step.prefetching.fromPoints);
      break;
    }
  }
  Tiling(unit).fill(getOuterAxes(), 1).forEachBlock(code, [&](const Box &tile) {
    emitTile(code, nest, plan, tile, HeldNodes(), step.loop, step.rowAxis, toNext);
  });
}

// The scatters that take their updates in one pass.

#include "ScatterEmitter.h"

#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

Memory ScatterEmitter::getRow(Code &code, BufferId buffer, const Int &row) const {
  Type element = plan.buffers[buffer].element;
  return {code.advance(code.getBuffer(buffer), element, row * code.evaluate(scatter.rowStride)),
          element, store.index};
}

Tiling ScatterEmitter::divide(Code &code) const {
  Int rows = code.evaluate(scatter.rowCount);
  Int parts = code.evaluate(scatter.rowStride) / scatteredElementsPerPart;
  parts = larger(smaller(parts, step.mostParts), 1);
  return Tiling({Interval(0, rows)}).cut(0, larger(divideUp(rows, parts), 1));
}

void ScatterEmitter::emitUnits(Code &code, const Int &begin, const Int &end) const {
  Tiling units = divide(code);
  Interval first = units.getBlock(begin).front(), last = units.getBlock(end - 1).front();
  emitUnit(code, {Interval(first.begin, last.begin + last.count - first.begin)});
}

void ScatterEmitter::emitUnit(Code &code, const Box &unit) const {
  HeldNodes none;
  Box whole = getWholeBox(code, nest);
  Point(code, nest, plan, whole, none).forEach(nest.getReducedAxes(), [&](Point &update) {
    Int row = update.getInteger(scatter.row);
    code.when(code.compare(Code::Predicate::ult, row - unit[0].begin, unit[0].count),
              [&] { apply(code, update, row); });
  });
}

void ScatterEmitter::apply(Code &code, Point &update, const Int &row) const {
  Memory target = getRow(code, store.buffer, row);
  update.forEachVector(nest.getKeptAxes(), step.loop, [&](Point &point) {
    Value result = point.getLanes(store.value, target.element);
    if (scatter.combiner)
      result = code.math.combine(*scatter.combiner, target.element, point.load(target), result);
    point.store(result, target);
  });
}

WideScatter::WideScatter(const ScatterStep &step, const KernelPlan &plan)
    : ScatterEmitter(step, plan), total(*scatter.combiner, plan.buffers[store.buffer].element) {}

void WideScatter::walkRows(Code &code, const Int &row, const Int &slot, const Int &count,
                           Visit visit) const {
  // The rows lie one after another, so they are walked as one.
  auto flatten = [&](BufferId buffer, const Int &first) {
    Memory memory = getRow(code, buffer, first);
    memory.index = {0, {1}};
    return memory;
  };
  Memory target = flatten(store.buffer, row);
  auto slots = llvm::map_to_vector(step.slots, [&](BufferId part) { return flatten(part, slot); });
  Box run{Interval(0, count * code.evaluate(scatter.rowStride))};
  Nest flat;
  HeldNodes none;
  Point(code, flat, plan, run, none)
      .forEachVector({0, code.machine.vectorBits / 32, 1},
                     [&](Point &point) { visit(point, target, slots); });
}

static RunningTotal::Parts loadParts(Point &point, ArrayRef<Memory> slots) {
  return llvm::map_to_vector(slots, [&](const Memory &slot) { return point.load(slot); });
}

static void storeParts(Point &point, ArrayRef<Value> parts, ArrayRef<Memory> slots) {
  for (auto [part, slot] : llvm::zip_equal(parts, slots))
    point.store(part, slot);
}

void WideScatter::widen(Code &code, const Int &row, const Int &slot, const Int &count) const {
  walkRows(code, row, slot, count, [&](Point &point, const Memory &target, ArrayRef<Memory> slots) {
    Value first = code.math.convert(point.load(target), total.element, total.type);
    storeParts(point, total.start(code, first), slots);
  });
}

void WideScatter::narrow(Code &code, const Int &row, const Int &slot, const Int &count) const {
  walkRows(code, row, slot, count, [&](Point &point, const Memory &target, ArrayRef<Memory> slots) {
    Value result = total.read(code, loadParts(point, slots));
    point.store(code.math.convert(result, total.type, total.element), target);
  });
}

void WideScatter::applyToSlot(Code &code, Point &update, const Int &slot) const {
  auto slots =
      llvm::map_to_vector(step.slots, [&](BufferId part) { return getRow(code, part, slot); });
  update.forEachVector(nest.getKeptAxes(), step.loop, [&](Point &point) {
    Value term = point.getLanes(store.value, total.type);
    storeParts(point, total.add(code, loadParts(point, slots), term), slots);
  });
}

void AllRowsWide::apply(Code &code, Point &update, const Int &row) const {
  applyToSlot(code, update, row);
}

void AllRowsWide::emitUnit(Code &code, const Box &unit) const {
  const Interval &rows = unit.front();
  widen(code, rows.begin, rows.begin, rows.count);
  WideScatter::emitUnit(code, unit);
  narrow(code, rows.begin, rows.begin, rows.count);
}

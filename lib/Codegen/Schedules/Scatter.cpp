// Chooses how to scatter, and has the schedules that take the updates in one pass.

#include "Scatter.h"

#include "Versions.h"

using namespace mlir;
using namespace gk;

Memory ScatterSchedule::getRow(Code &code, BufferId buffer, const Int &row) const {
  Type element = plan.buffers[buffer].element;
  return {code.advance(code.getBuffer(buffer), element, row * code.evaluate(scatter.rowStride)),
          element, store.index};
}

Tiling ScatterSchedule::divide(Code &code) const {
  Int rows = code.evaluate(scatter.rowCount);
  // For short rows, reading the indices is most of the work, and no thread would be spared it.
  Int parts = larger(smaller(code.evaluate(scatter.rowStride) / 16, 64), 1);
  return Tiling({Interval(0, rows)}).cut(0, larger(divideUp(rows, parts), 1));
}

void ScatterSchedule::emitUnits(Code &code, const Int &begin, const Int &end) const {
  Tiling units = divide(code);
  Interval first = units.getBlock(begin).front(), last = units.getBlock(end - 1).front();
  emitUnit(code, {Interval(first.begin, last.begin + last.count - first.begin)});
}

void ScatterSchedule::emitUnit(Code &code, const Box &unit) const {
  HeldNodes none;
  Box whole = getWholeBox(code, nest);
  Point(code, nest, plan, whole, none).forEach(nest.getReducedAxes(), [&](Point &update) {
    Int row = update.getInteger(scatter.row);
    code.when(code.compare(Code::Predicate::ult, row - unit[0].begin, unit[0].count),
              [&] { apply(code, update, row); });
  });
}

void ScatterSchedule::apply(Code &code, Point &update, const Int &row) const {
  Memory target = getRow(code, store.buffer, row);
  update.forEachVector(nest.getKeptAxes(), loop, [&](Point &point) {
    Value result = point.getLanes(store.value, target.element);
    if (scatter.combiner)
      result = code.math.combine(*scatter.combiner, target.element, point.load(target), result);
    point.store(result, target);
  });
}

WideScatter::WideScatter(Nest from, KernelPlan &plan, const Setting &setting,
                         const Extent &slotCount)
    : ScatterSchedule(std::move(from), plan, setting),
      total(*scatter.combiner, plan.buffers[store.buffer].element), parts(total.partCount) {
  for (BufferId &part : parts)
    part = plan.add({Buffer::Kind::Temporary, total.type, slotCount * scatter.rowStride});
}

void WideScatter::walkRows(Code &code, const Int &row, const Int &slot, const Int &count,
                           Visit visit) const {
  // The rows lie one after another, so they are walked as one.
  auto flatten = [&](BufferId buffer, const Int &first) {
    Memory memory = getRow(code, buffer, first);
    memory.index = {0, {1}};
    return memory;
  };
  Memory target = flatten(store.buffer, row);
  auto slots = llvm::map_to_vector(parts, [&](BufferId part) { return flatten(part, slot); });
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
  auto slots = llvm::map_to_vector(parts, [&](BufferId part) { return getRow(code, part, slot); });
  update.forEachVector(nest.getKeptAxes(), loop, [&](Point &point) {
    Value term = point.getLanes(store.value, total.type);
    storeParts(point, total.add(code, loadParts(point, slots), term), slots);
  });
}

namespace {

class AllRowsWide : public WideScatter {
public:
  using WideScatter::WideScatter;

private:
  void apply(Code &code, Point &update, const Int &row) const override {
    applyToSlot(code, update, row);
  }

  void emitUnit(Code &code, const Box &unit) const override {
    const Interval &rows = unit.front();
    widen(code, rows.begin, rows.begin, rows.count);
    WideScatter::emitUnit(code, unit);
    narrow(code, rows.begin, rows.begin, rows.count);
  }
};

} // namespace

void gk::scheduleScatter(Nest nest, KernelPlan &plan, const Setting &setting,
                         Schedules &schedules) {
  const Scatter &scatter = *nest.scatter;
  Extent updates = nest.countPoints(nest.getReducedAxes());
  RunningTotal total(scatter.combiner.value_or(Combiner::Max),
                     plan.buffers[nest.stores.front().buffer].element);
  // A sum may round after each of a few terms, as within any block, but f16 and bf16 may not.
  bool isHalf = getElementBytes(total.element) == 2;
  int64_t fewUpdates = total.combiner == Combiner::Sum && !isHalf ? 32 : 1;
  if (!total.isWide() || setting.sizes.isWithin(updates, 0, fewUpdates) == 1) {
    schedules.push_back(std::make_unique<ScatterSchedule>(std::move(nest), plan, setting));
    return;
  }
  // Counting costs the same for each update, and a wide copy for each element of the target. The
  // copy is the faster from this many updates for every four rows.
  double cost = fewUpdates == 1 ? 0.25 : total.partCount == 1 ? 4 : 16;
  auto enough =
      static_cast<int64_t>(std::clamp(cost * setting.sizes.estimate(scatter.rowStride), 1.0, 96.0));
  Extent surplus = updates * 4 - scatter.rowCount * enough;
  auto addWide = [&] {
    schedules.push_back(std::make_unique<AllRowsWide>(nest, plan, setting, scatter.rowCount));
  };
  scheduleEither(setting.sizes.isWithin(surplus, 0), plan, schedules, addWide, [&] {
    Extent isUsed = setting.sizes.isWithin(surplus * -1, 1);
    scheduleCrowdedRows(nest, fewUpdates, isUsed, plan, setting, schedules);
  });
}

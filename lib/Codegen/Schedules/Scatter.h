// Scatters. Each element takes its updates in their order, whichever schedule applies them.

#ifndef GK_LIB_CODEGEN_SCHEDULES_SCATTER_H
#define GK_LIB_CODEGEN_SCHEDULES_SCATTER_H

#include "Schedule.h"

#include "Codegen/Emit/RunningTotal.h"

namespace gk {

/// The reduced axes count the updates, and the kept axes run along a row. A unit owns some of the
/// target's rows. It reads every index, and applies the updates that are its.
class ScatterSchedule : public Schedule {
public:
  ScatterSchedule(Nest from, const KernelPlan &plan, const Setting &setting)
      : Schedule("scatter", std::move(from), plan, setting), scatter(*nest.scatter),
        store(nest.stores.front()), loop(walk(getInnermost(nest.getKeptAxes()), widths.wide)) {}

  Tiling divide(Code &code) const override;
  void emitUnits(Code &code, const Int &begin, const Int &end) const override;

protected:
  void emitUnit(Code &code, const Box &unit) const override;
  /// Combines one update into a row of the target itself.
  virtual void apply(Code &code, Point &update, const Int &row) const;

  /// A row of a buffer that is laid out as the target is.
  Memory getRow(Code &code, BufferId buffer, const Int &row) const;

  const Scatter &scatter;
  const Store &store;
  VectorLoop loop;
};

/// Keeps wide totals for some rows in slots. Each part of the totals has a buffer, with a row for
/// each slot.
class WideScatter : public ScatterSchedule {
public:
  /// Adds the buffers to the plan.
  WideScatter(Nest from, KernelPlan &plan, const Setting &setting, const Extent &slotCount);

protected:
  /// Copies `count` rows from the target into slots, and back.
  void widen(Code &code, const Int &row, const Int &slot, const Int &count) const;
  void narrow(Code &code, const Int &row, const Int &slot, const Int &count) const;
  void applyToSlot(Code &code, Point &update, const Int &slot) const;

private:
  using Visit = llvm::function_ref<void(Point &, const Memory &target, llvm::ArrayRef<Memory>)>;
  void walkRows(Code &code, const Int &row, const Int &slot, const Int &count, Visit visit) const;

  RunningTotal total;
  llvm::SmallVector<BufferId, 2> parts;
};

/// Only the rows that get more than `fewUpdates` have slots, so time and memory do not depend on
/// the size of the target. The memory is 0 unless `isUsed` is 1.
void scheduleCrowdedRows(const Nest &nest, int64_t fewUpdates, const Extent &isUsed,
                         KernelPlan &plan, const Setting &setting, Schedules &schedules);

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_SCATTER_H

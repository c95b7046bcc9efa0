// Emits `#gk.scatter`.

#ifndef GK_LIB_CODEGEN_SCATTER_SCATTEREMITTER_H
#define GK_LIB_CODEGEN_SCATTER_SCATTEREMITTER_H

#include "Codegen/Emit/RunningTotal.h"
#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Scatter.h"

namespace gk {

/// A unit owns some of the target's rows. It reads every index, and applies the updates that are
/// its.
class ScatterEmitter : public StepEmitter {
public:
  ScatterEmitter(const ScatterStep &step, const KernelPlan &plan)
      : StepEmitter(step, plan), step(step), scatter(*nest.scatter), store(nest.stores.front()) {}

  Tiling divide(Code &code) const override;
  void emitUnits(Code &code, const Int &begin, const Int &end) const override;

protected:
  void emitUnit(Code &code, const Box &unit) const override;
  /// Combines one update into a row of the target itself.
  virtual void apply(Code &code, Point &update, const Int &row) const;

  /// A row of a buffer that is laid out as the target is.
  Memory getRow(Code &code, BufferId buffer, const Int &row) const;

  const ScatterStep &step;
  const Scatter &scatter;
  const Store &store;
};

/// Keeps wide totals for some rows in slots.
class WideScatter : public ScatterEmitter {
public:
  WideScatter(const ScatterStep &step, const KernelPlan &plan);

protected:
  /// Copies `count` rows from the target into slots, and back.
  void widen(Code &code, const Int &row, const Int &slot, const Int &count) const;
  void narrow(Code &code, const Int &row, const Int &slot, const Int &count) const;
  void applyToSlot(Code &code, Point &update, const Int &slot) const;

private:
  using Visit = llvm::function_ref<void(Point &, const Memory &target, llvm::ArrayRef<Memory>)>;
  void walkRows(Code &code, const Int &row, const Int &slot, const Int &count, Visit visit) const;

  RunningTotal total;
};

class AllRowsWide : public WideScatter {
public:
  using WideScatter::WideScatter;

private:
  void apply(Code &code, Point &update, const Int &row) const override;
  void emitUnit(Code &code, const Box &unit) const override;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SCATTER_SCATTEREMITTER_H

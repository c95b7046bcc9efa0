// Emits `#gk.row` and `#gk.column`, also as the steps of a `#gk.split`.

#ifndef GK_LIB_CODEGEN_REDUCTION_REDUCTIONEMITTER_H
#define GK_LIB_CODEGEN_REDUCTION_REDUCTIONEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/ReductionStep.h"

namespace gk {

class ReductionEmitter : public StepEmitter {
public:
  ReductionEmitter(const ReductionStep &step, const KernelPlan &plan)
      : StepEmitter(step, plan), step(step) {}

  Tiling divide(Code &code) const override;

private:
  void emitUnit(Code &code, const Box &unit) const override;
  /// For rows or columns of unknown length, of which the short ones have loops of their own.
  void emitOpenRows(Code &code, const Box &batch) const;
  void emitOpenColumns(Code &code, const Box &batch) const;

  const ReductionStep &step;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_REDUCTION_REDUCTIONEMITTER_H

// Turns one step of a schedule into units of work for threads, and emits the loops of a unit.

#ifndef GK_LIB_CODEGEN_EMIT_STEPEMITTER_H
#define GK_LIB_CODEGEN_EMIT_STEPEMITTER_H

#include "Point.h"
#include "Schedule/Step.h"

namespace gk {

class StepEmitter {
public:
  StepEmitter(const KernelStep &step, const KernelPlan &plan) : nest(step.nest), plan(plan) {}
  virtual ~StepEmitter() = default;

  /// The units of work. They depend on sizes alone, so results do not depend on the threads.
  virtual Tiling divide(Code &code) const = 0;
  virtual void emitUnits(Code &code, const Int &begin, const Int &end) const;

protected:
  virtual void emitUnit(Code &code, const Box &unit) const = 0;

  const Nest &nest;
  const KernelPlan &plan;
};

/// Emits the branches between versions, and `run` for each step. The steps' paths agree up to
/// `depth`.
void runVersions(Code &code, llvm::ArrayRef<std::unique_ptr<KernelStep>> steps,
                 llvm::function_ref<void(const KernelStep &)> run, size_t depth = 0);

/// The loop with no tail that reaches back, if a store of the plan overwrites an input.
VectorLoop protectInputs(VectorLoop loop, const KernelPlan &plan);

/// a * b + c, for floats and integers.
mlir::Value multiplyAdd(Code &code, mlir::Value a, mlir::Value b, mlir::Value c);

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_STEPEMITTER_H

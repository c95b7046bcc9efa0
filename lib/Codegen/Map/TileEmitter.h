// Emits `#gk.tile`: tiles whose operands are transposed in registers.

#ifndef GK_LIB_CODEGEN_MAP_TILEEMITTER_H
#define GK_LIB_CODEGEN_MAP_TILEEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Map.h"

namespace gk {

class TileEmitter : public StepEmitter {
public:
  TileEmitter(const TileStep &step, const KernelPlan &plan) : StepEmitter(step, plan), step(step) {}

  Tiling divide(Code &code) const override;

private:
  void emitUnit(Code &code, const Box &unit) const override;
  AxisSet getOuterAxes() const;
  /// A tile's length on one of its two axes.
  Int getLength(Code &code, AxisId axis) const;

  const TileStep &step;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_MAP_TILEEMITTER_H

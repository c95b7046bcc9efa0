// Emits `#gk.scan`.

#ifndef GK_LIB_CODEGEN_SCAN_SCANEMITTER_H
#define GK_LIB_CODEGEN_SCAN_SCANEMITTER_H

#include "Codegen/Emit/RunningTotal.h"
#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Scan.h"

namespace gk {

class ScanEmitter : public StepEmitter {
public:
  ScanEmitter(const ScanStep &step, const KernelPlan &plan);

  Tiling divide(Code &code) const override;

private:
  void emitUnit(Code &code, const Box &unit) const override;
  mlir::Value getIdentity(Code &code, int64_t lanes) const;
  mlir::Value scanLanes(Code &code, mlir::Value terms, const Lanes &lanes) const;
  mlir::Value advance(Code &code, Point &point, bool alongLanes) const;

  const ScanStep &step;
  const Node &scan;
  /// f16 and bf16 are rounded from f32, as after any other op.
  mlir::Type narrow;
  RunningTotal total;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SCAN_SCANEMITTER_H

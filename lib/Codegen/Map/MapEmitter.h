// Emits `#gk.map`: whole vectors, and then a tail.

#ifndef GK_LIB_CODEGEN_MAP_MAPEMITTER_H
#define GK_LIB_CODEGEN_MAP_MAPEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Map.h"

namespace gk {

class MapEmitter : public StepEmitter {
public:
  MapEmitter(const MapStep &step, const KernelPlan &plan) : StepEmitter(step, plan), step(step) {}

  Tiling divide(Code &code) const override;

private:
  void emitUnit(Code &code, const Box &unit) const override;

  const MapStep &step;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_MAP_MAPEMITTER_H

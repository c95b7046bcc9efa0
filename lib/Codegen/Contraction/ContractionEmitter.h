// Emits `#gk.contraction`.

#ifndef GK_LIB_CODEGEN_CONTRACTION_CONTRACTIONEMITTER_H
#define GK_LIB_CODEGEN_CONTRACTION_CONTRACTIONEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Contraction/ContractionStep.h"

namespace gk {

std::unique_ptr<StepEmitter> createContractionEmitter(const ContractionStep &step,
                                                      const KernelPlan &plan);

} // namespace gk

#endif // GK_LIB_CODEGEN_CONTRACTION_CONTRACTIONEMITTER_H

// Finds the emitter for a step.

#ifndef GK_LIB_CODEGEN_EMITTERS_H
#define GK_LIB_CODEGEN_EMITTERS_H

#include "Emit/StepEmitter.h"

namespace gk {

/// The step and the plan must outlive it.
std::unique_ptr<StepEmitter> createEmitter(const KernelStep &step, const KernelPlan &plan);

} // namespace gk

#endif // GK_LIB_CODEGEN_EMITTERS_H

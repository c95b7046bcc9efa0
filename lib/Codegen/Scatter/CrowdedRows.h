// A scatter of few updates for its target, in which only the crowded rows have wide totals.

#ifndef GK_LIB_CODEGEN_SCATTER_CROWDEDROWS_H
#define GK_LIB_CODEGEN_SCATTER_CROWDEDROWS_H

#include "ScatterEmitter.h"

namespace gk {

/// The step that finds those rows, or the one that then updates the target.
std::unique_ptr<StepEmitter> createCrowdedRowsEmitter(const ScatterStep &step,
                                                      const KernelPlan &plan);

} // namespace gk

#endif // GK_LIB_CODEGEN_SCATTER_CROWDEDROWS_H

// Where costly values wait for the next sweep of a reduction.

#ifndef GK_LIB_CODEGEN_REDUCTION_KEPTVALUES_H
#define GK_LIB_CODEGEN_REDUCTION_KEPTVALUES_H

#include "Schedule/ReductionStep.h"

namespace gk {

/// Whether values of this type can wait where `store` will write.
bool canKeepIn(const Store &store, mlir::Type element, const ReductionStep &step,
               const KernelPlan &plan);

/// For rows of unknown length whose values cannot wait in outputs, how many points scratch has room
/// for. Otherwise 0.
int64_t countScratchPoints(const ReductionStep &step, const KernelPlan &plan);
/// The layout of a batch of such rows.
Index getPaddedIndex(const ReductionStep &step, SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_CODEGEN_REDUCTION_KEPTVALUES_H

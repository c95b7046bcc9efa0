// Rough costs in processor cycles. They decide what fuses, what is recomputed and what is threaded.

#ifndef GK_LIB_NEST_COSTMODEL_H
#define GK_LIB_NEST_COSTMODEL_H

#include "Analysis/SizeAnalysis.h"
#include "Nest.h"

namespace gk {

/// The cycles that one vector of this node takes.
double getVectorCycles(const Node &node);

/// The cycles that a nest takes for each point of all its axes, with its data in cache.
double getPointCycles(const Nest &nest);

/// The bytes that a kernel reads and writes, counting each element once.
double estimateBytes(const KernelPlan &plan, const SizeAnalysis &sizes, bool onlyConstants = false);

/// The arithmetic that a kernel does. Any elementwise op counts as one.
double countOperations(const KernelPlan &plan, const SizeAnalysis &sizes);

/// The time that a kernel takes on one core, with its data in memory.
double estimateCycles(const KernelPlan &plan, const SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_NEST_COSTMODEL_H

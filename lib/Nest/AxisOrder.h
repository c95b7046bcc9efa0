// Puts a nest's axes in the order in which to loop over them.

#ifndef GK_LIB_NEST_AXISORDER_H
#define GK_LIB_NEST_AXISORDER_H

#include "Analysis/SizeAnalysis.h"
#include "Nest.h"

namespace gk {

/// The index that decides the order of axes. A map follows its store, as a strided load is the
/// cheaper evil, and a reduction follows what touches the most bytes.
Index findMainIndex(const Nest &nest, const SizeAnalysis &sizes);

/// Sorts the axes so that the main tensor is walked in memory order, and merges those that every
/// index walks as one. Afterwards there is a kept axis, and a reduced one if anything reduces.
void orderAxes(Nest &nest, const SizeAnalysis &sizes);

/// Merges neighbouring axes that every index walks as one.
void mergeAxes(Nest &nest);

} // namespace gk

#endif // GK_LIB_NEST_AXISORDER_H

// Writes a loop out trip by trip, and both sides of a branch, for a target that has neither.

#ifndef GK_LIB_EXPAND_UNROLL_H
#define GK_LIB_EXPAND_UNROLL_H

#include "Judge.h"

namespace gk {

/// Replaces each `scf.for` within `block` that the target refuses by a copy of its body for each
/// trip. A loop stays if its length is unknown, or if the copies would have too many ops. A refused
/// `scf.if` becomes a selection between its branches, if their sizes are static and neither can
/// fail.
void unrollLoops(mlir::Block &block, const Judge &judge);

} // namespace gk

#endif // GK_LIB_EXPAND_UNROLL_H

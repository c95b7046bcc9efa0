// The types in which a target holds the tensors of a type that it lacks.

#ifndef GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_CARRIERS_H
#define GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_CARRIERS_H

#include "gk/Expand/Registry.h"

namespace gk {

/// `element` itself if the target has it, or if nothing can carry it. All ops agree on the answer.
mlir::Type getCarrier(Emitter &emit, mlir::Type element);

/// The same values in another type, which the caller knows to hold them. Where the target lacks
/// either type, it is a seam, and not a cast, that leads to its carrier.
Tensor convert(Emitter &emit, Tensor x, mlir::Type element);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_CARRIERS_H

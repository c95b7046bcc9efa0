// Readies the bodies of branches and loops for grouping.

#ifndef GK_LIB_FUSION_BODIES_H
#define GK_LIB_FUSION_BODIES_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Copies splats, iotas, broadcasts and views of constants into each body that computes with them.
/// Other views stay outside: one that had to go to memory would do so on every trip. It also parts
/// an update from the ops that read the tensor that it updates, so that it can work in place.
void prepareBodies(mlir::Operation *function);

} // namespace gk

#endif // GK_LIB_FUSION_BODIES_H

// Removes what need not run of branches and loops.

#ifndef GK_LIB_TRANSFORMS_CONTROLFLOW_H
#define GK_LIB_TRANSFORMS_CONTROLFLOW_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Replaces each scf.if whose condition is a constant by the side that runs. Says if there was one.
bool inlineDecidedBranches(mlir::Operation *root);

/// Drops the branches, loops, results and carried values that nothing depends on but themselves,
/// and the ops that compute them. Those with `gk.buffers` stay as they are.
void dropUnreadControlFlow(mlir::Operation *root);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_CONTROLFLOW_H

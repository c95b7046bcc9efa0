// Shows what the size analysis knows.

#ifndef GK_LIB_ANALYSIS_REMARKS_H
#define GK_LIB_ANALYSIS_REMARKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

/// Emits a remark with the sizes of each dynamic tensor, and if asked one for each check.
void remarkOnSizes(mlir::func::FuncOp function, bool withChecks);

} // namespace gk

#endif // GK_LIB_ANALYSIS_REMARKS_H

// The error for ops that cannot be made legal.

#ifndef GK_LIB_EXPAND_TARGET_REPORT_H
#define GK_LIB_EXPAND_TARGET_REPORT_H

#include "DeadEnd.h"
#include "Target.h"

namespace gk {

/// Emits one error, with notes that name each op, the expanders tried and why each failed.
mlir::LogicalResult reportDeadEnds(llvm::ArrayRef<std::unique_ptr<DeadEnd>> deadEnds,
                                   const Target &target);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_REPORT_H

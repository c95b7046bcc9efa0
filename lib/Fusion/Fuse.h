// Groups primitives into kernels.

#ifndef GK_LIB_FUSION_FUSE_H
#define GK_LIB_FUSION_FUSE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

/// Moves the function's primitives, in nested regions too, into `gk.kernel` ops. Reshapes between
/// kernels, constants with data, sizes and all other ops stay outside.
/// Unless it `merges`, each op that computes is a kernel. Views still cost no copy.
mlir::LogicalResult fuse(mlir::func::FuncOp function, bool merges = true);

} // namespace gk

#endif // GK_LIB_FUSION_FUSE_H

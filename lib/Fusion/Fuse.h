// Groups primitives into kernels.

#ifndef GK_LIB_FUSION_FUSE_H
#define GK_LIB_FUSION_FUSE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

struct FuseOptions {
  /// Without fusion each op that computes is a kernel. Views still cost no copy.
  bool enabled = true;
  /// Emits a remark for each kernel, and one for each value that passes between two of them.
  bool remarks = false;
};

/// Moves the function's primitives, in nested regions too, into `gk.kernel` ops. Reshapes between
/// kernels, constants with data, sizes and all other ops stay outside.
mlir::LogicalResult fuse(mlir::func::FuncOp function, const FuseOptions &options = {});

} // namespace gk

#endif // GK_LIB_FUSION_FUSE_H

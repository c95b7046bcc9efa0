// Decides which ops of a block share a kernel, without changing the IR.

#ifndef GK_LIB_FUSION_GROUPING_H
#define GK_LIB_FUSION_GROUPING_H

#include "Analysis/FunctionSizes.h"

namespace gk {

/// One step of the fused block: a kernel, or a single op that stays outside kernels.
struct Step {
  bool isKernel;
  /// In block order. Views and splats may be in many kernels.
  llvm::SmallVector<mlir::Operation *> ops;
  llvm::SmallVector<mlir::Value> operands, results;
  /// For each operand that another kernel makes, why the two are not one.
  llvm::SmallVector<llvm::StringRef> boundaries;
};

/// The steps, in an order in which they can run. Primitives that nothing needs are in none.
mlir::FailureOr<std::vector<Step>> groupOps(mlir::Block &block, FunctionSizes &sizes, bool fuse);

} // namespace gk

#endif // GK_LIB_FUSION_GROUPING_H

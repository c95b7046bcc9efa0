// An order of ops that follows from how values flow, and not from where the ops stand.

#ifndef GK_LIB_ANALYSIS_FLOWORDER_H
#define GK_LIB_ANALYSIS_FLOWORDER_H

#include "mlir/IR/Operation.h"

#include <vector>

namespace gk {

/// The value that a kernel's argument or result stands for, or else `value`.
mlir::Value lookThroughKernels(mlir::Value value);

struct FlowStep {
  mlir::Operation *op;
  /// An earlier op of which this one is a copy, as fusion makes of views. It may be null.
  mlir::Operation *original;
};

/// Depth first from the terminators, operand by operand, so that moving ops, or fusing them,
/// changes nothing. Ops that no terminator depends on come last. `ops` has no kernels, only their
/// contents.
std::vector<mlir::Operation *> sortByFlow(llvm::ArrayRef<mlir::Operation *> ops);

/// A step for each of the ops, whose producers come before them.
std::vector<FlowStep> findCopies(llvm::ArrayRef<mlir::Operation *> ops);

} // namespace gk

#endif // GK_LIB_ANALYSIS_FLOWORDER_H

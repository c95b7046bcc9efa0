// Finds where a rewritten graph parts from its source.

#ifndef GK_LIB_INTERPRETER_DRIFT_H
#define GK_LIB_INTERPRETER_DRIFT_H

#include "gk/Runtime/Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

struct Drift {
  /// An op of the source.
  mlir::Operation *op;
  /// The largest difference from an element of its result, over the sum of that element's magnitude
  /// and the mean one.
  double error;
  /// The largest such error of the ops before it.
  double earlierError;
};

/// Interprets both functions, and pairs their ops by location. Gives each op whose error passes
/// `tolerance` and all earlier errors, in the source's order.
llvm::SmallVector<Drift> findDrifts(mlir::func::FuncOp source, mlir::func::FuncOp rewritten,
                                    llvm::ArrayRef<Array> inputs, double tolerance);

} // namespace gk

#endif // GK_LIB_INTERPRETER_DRIFT_H

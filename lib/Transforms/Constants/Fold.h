// Computes at compile time what depends on constants alone.

#ifndef GK_LIB_TRANSFORMS_CONSTANTS_FOLD_H
#define GK_LIB_TRANSFORMS_CONSTANTS_FOLD_H

#include "gk/Runtime/Array.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace gk {

/// Gives the results of a module's one function, which has no arguments. It may change the module.
using Evaluator = llvm::function_ref<llvm::Expected<llvm::SmallVector<Array>>(mlir::ModuleOp)>;

struct FoldOptions {
  /// Also stores a view of a weight that a product reads, for a target that pays for views.
  bool copyViews = false;
  /// Frees each resource that nothing in `root` reads any more, if `root` is the whole module.
  bool releaseWeights = false;
  /// If there is one, it alone says which ops on constants stay.
  llvm::function_ref<bool(mlir::Operation *)> stays;
};

/// Replaces values nested in `root` by constants, and returns whether there were any. It adds no
/// other op, so a graph stays legal for its target. An op that would fail its check stays, and
/// fails the call as before.
bool foldConstants(mlir::Operation *root, Evaluator evaluate, const FoldOptions &options = {});

} // namespace gk

#endif // GK_LIB_TRANSFORMS_CONSTANTS_FOLD_H

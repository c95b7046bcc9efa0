// Applies --rtol and --atol, and chooses their defaults.

#ifndef GK_TOOLS_GKRUN_COMPARER_H
#define GK_TOOLS_GKRUN_COMPARER_H

#include "gk/Runtime/Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace gk::tool {

/// Judges the results of one call.
class Comparer {
public:
  /// The types in `source` give the default --rtol. `reference` is the same function, in ops that
  /// the interpreter knows. All three must outlive this.
  Comparer(mlir::func::FuncOp source, mlir::func::FuncOp reference, llvm::ArrayRef<Array> inputs);

  /// How the arrays differ, if they do.
  std::optional<std::string> compare(size_t result, const Array &actual, const Array &expected);

private:
  /// One result of a trial of the interpreter, or null if that failed.
  const Array *interpretTrial(size_t result, double noise, uint64_t trial);

  mlir::func::FuncOp reference;
  llvm::ArrayRef<Array> inputs;
  /// For each result.
  std::vector<double> relatives;
  std::map<std::pair<double, uint64_t>, llvm::SmallVector<Array>> trials;
};

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_COMPARER_H

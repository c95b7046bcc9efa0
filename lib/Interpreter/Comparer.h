// Judges the results of a call, with tolerances that suit the graph.

#ifndef GK_LIB_INTERPRETER_COMPARER_H
#define GK_LIB_INTERPRETER_COMPARER_H

#include "gk/Runtime/Array.h"
#include "gk/Runtime/Tolerances.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace gk {

/// Judges the results of one call.
class Comparer {
public:
  /// The types in `source` give the default relative tolerance. `reference` is the same function,
  /// in ops that the interpreter knows. It and `inputs` must outlive this.
  Comparer(mlir::func::FuncOp source, mlir::func::FuncOp reference, llvm::ArrayRef<Array> inputs,
           Tolerances given);

  /// For results of `legal`, which is the function for a target: it may have coarser types and
  /// approximations, and rounds after each op, so that errors add up.
  void allowFor(mlir::func::FuncOp legal, double maxError);

  double getRelativeTolerance(size_t result) const { return relatives[result]; }

  /// How the arrays differ, if they do.
  std::optional<std::string> compare(size_t result, const Array &actual, const Array &expected);

private:
  /// One result of a trial of the interpreter, or null if that failed.
  const Array *interpretTrial(size_t result, double noise, uint64_t trial);

  mlir::func::FuncOp reference;
  llvm::ArrayRef<Array> inputs;
  Tolerances given;
  bool errorsAddUp = false;
  /// For each result.
  std::vector<double> relatives;
  std::map<std::pair<double, uint64_t>, llvm::SmallVector<Array>> trials;
};

} // namespace gk

#endif // GK_LIB_INTERPRETER_COMPARER_H

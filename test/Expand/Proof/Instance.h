// Turns a line of cases.txt into a function of one op, with seeded shapes, types and inputs.

#ifndef GK_TEST_PROOF_INSTANCE_H
#define GK_TEST_PROOF_INSTANCE_H

#include "gk/Runtime/Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::test {

/// Every line gets this many instances, which between them have each rank, type and kind of data.
constexpr int trialCount = 24;

struct Instance {
  /// Null if the line makes no valid op, which is a diagnostic.
  mlir::OwningOpRef<mlir::func::FuncOp> function;
  llvm::SmallVector<Array> inputs;
  bool isDynamic = false;
  /// Whether an operand spans the range of its type, so that tiny results must be right too.
  bool isExtreme = false;
  /// Whether the elements are ties, zeros, NaN, infinities and the ends of the integer types.
  bool isAwkward = false;
};

Instance instantiate(llvm::StringRef line, int trial, mlir::MLIRContext &context);

/// The lines of a file in Inputs whose first word is `word`.
llvm::SmallVector<std::string> readCases(llvm::StringRef file, llvm::StringRef word);

/// The spacing of the numbers just above 1, or 0 for integers.
double epsilonOf(mlir::Type tensor);
double largestFinite(const Array &array);

} // namespace gk::test

#endif // GK_TEST_PROOF_INSTANCE_H

// Takes a case through the compiler, as far as some stage.

#ifndef GK_TEST_HARNESS_STAGES_H
#define GK_TEST_HARNESS_STAGES_H

#include "Case.h"

#include <functional>

namespace gk::test {

/// Gives every result, those that overwrite an argument too. Failures are diagnostics.
using Runner = std::function<mlir::FailureOr<llvm::SmallVector<Array>>(llvm::ArrayRef<Array>)>;

/// Leaves `function` as it is.
mlir::FailureOr<Runner> prepare(mlir::func::FuncOp function, Stage stage);

} // namespace gk::test

#endif // GK_TEST_HARNESS_STAGES_H

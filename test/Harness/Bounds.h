// The range of results that the numerical rules allow, so that the fuzzer needs no tolerance.

#ifndef GK_TEST_HARNESS_BOUNDS_H
#define GK_TEST_HARNESS_BOUNDS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::test {

/// Whether the rules fix every element, up to the sign of a zero.
bool isExact(mlir::Value value);

/// Makes the function return, in place of each result, its lowest and its highest right value.
/// The bounds of a result that is not exact hold NaN where any value is right.
mlir::LogicalResult returnBounds(mlir::func::FuncOp function);

} // namespace gk::test

#endif // GK_TEST_HARNESS_BOUNDS_H

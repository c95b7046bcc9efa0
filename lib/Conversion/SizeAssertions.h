// What gk checks of dynamic sizes and linalg assumes, as `cf.assert` ops.

#ifndef GK_LIB_CONVERSION_SIZEASSERTIONS_H
#define GK_LIB_CONVERSION_SIZEASSERTIONS_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Asserts, before a primitive, whatever it needs of sizes and is not known to hold. That is known
/// only while its operands still come from gk ops.
void assertSizes(mlir::Operation *op);

/// Asserts, before `op`, that two tensors have one shape.
void assertSameShape(mlir::Operation *op, mlir::Value lhs, mlir::Value rhs);

} // namespace gk

#endif // GK_LIB_CONVERSION_SIZEASSERTIONS_H

// Edits schedules at random, as a careless user would.

#ifndef GK_TEST_HARNESS_SCHEDULEEDITS_H
#define GK_TEST_HARNESS_SCHEDULEEDITS_H

#include "Nest/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::test {

/// Schedules each kernel of a fused function, tries many edits, and keeps those that are accepted.
/// A remark gives each result. It fails if a refusal has no message, or if a completed schedule
/// changes when it is printed, parsed and applied again.
mlir::LogicalResult editSchedules(mlir::func::FuncOp function, const Machine &machine,
                                  uint64_t seed);

} // namespace gk::test

#endif // GK_TEST_HARNESS_SCHEDULEEDITS_H

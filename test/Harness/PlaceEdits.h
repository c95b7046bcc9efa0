// Edits buffer plans at random, as a user might by hand.

#ifndef GK_TEST_HARNESS_PLACEEDITS_H
#define GK_TEST_HARNESS_PLACEEDITS_H

#include "Nest/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::test {

/// Moves results of a planned function to other slots, and keeps each move that the verifier
/// accepts. The function must then still give right results.
void editPlaces(mlir::func::FuncOp function, const Machine &machine, uint64_t seed);

} // namespace gk::test

#endif // GK_TEST_HARNESS_PLACEEDITS_H

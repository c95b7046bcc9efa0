// What alternatives know of an operand beyond its type.

#ifndef GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_OPERANDS_H
#define GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_OPERANDS_H

#include "Analysis/Ranges.h"
#include "gk/Dialect/Builder.h"

namespace gk {

inline ElementRange getRange(Tensor x) { return getRange(x.getValue()); }

/// What a broadcast or a splat repeats, or else `x`.
Tensor getUnrepeated(Tensor x);

/// The one number that all elements of a constant hold.
std::optional<double> findNumber(Tensor x);

/// The elements of a small tensor of integers that depends on constants alone.
std::optional<Shape> findIntegers(Tensor x);

/// Whether `value` is a function's argument, or some of its elements.
bool showsArgument(mlir::Value value);

/// Whether every reader of these integers takes only their low 32 bits.
bool isOnlyReadNarrowed(mlir::Value value);

/// A hash of all the above for the tensors of `op`, so that the search takes two ops to have the
/// same forms only if they agree in it.
size_t hashOperandFacts(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_OPERANDS_H

// Marks that change how a composite op computes. With the first two, a recognised op gives NaN
// where the graph's formula did.

#ifndef GK_LIB_DIALECT_PLAIN_H
#define GK_LIB_DIALECT_PLAIN_H

#include "mlir/IR/Operation.h"

namespace gk {

/// An activation's gate of 0 times an infinity is NaN, as is the weight of a hidden key times a
/// value that is not finite.
constexpr llvm::StringLiteral plainAttr = "gk.plain";
/// Attention adds -inf to the score of a hidden key, and does not put it in its place.
constexpr llvm::StringLiteral addsMasksAttr = "gk.adds_masks";
/// The model lets a gk.dense of 4-bit weights round each block of its left factor to 8 bits.
constexpr llvm::StringLiteral roundsLhsAttr = "gk.rounds_lhs";

inline bool isPlain(mlir::Operation *op) { return op->hasAttr(plainAttr); }

} // namespace gk

#endif // GK_LIB_DIALECT_PLAIN_H

// What lowerings to linalg emit for sizes that are unknown, and so may be 1.

#ifndef GK_LIB_CONVERSION_DYNAMICSIZES_H
#define GK_LIB_CONVERSION_DYNAMICSIZES_H

#include "mlir/IR/OpDefinition.h"

#include <optional>

namespace gk {

/// TOSA's `if (tested == 1) { input repeated along axis, to size } else { input }`.
struct Stretch {
  mlir::Value input;
  int64_t axis;
  mlir::Value tested;
  mlir::OpFoldResult size;
};

/// One for each result of an `scf.if` that does nothing else, and otherwise none.
llvm::SmallVector<Stretch> matchStretches(mlir::Operation *op);

/// TOSA stretches to the largest of the operands' sizes. This asks for the size that they broadcast
/// to instead, which fusion can reason about.
void nameStretchedSizes(mlir::Operation *root);

/// torch-mlir's subscript for a broadcast: `tested == 1 ? 0 : index of loop`.
struct StretchedIndex {
  int64_t loop;
  mlir::Value tested;
};
std::optional<StretchedIndex> matchStretchedIndex(mlir::Value subscript);

/// Erases each `cf.assert` about sizes that cannot fail, or that a `gk.same_size` checks too.
void eraseImpliedAssertions(mlir::Block *block);

} // namespace gk

#endif // GK_LIB_CONVERSION_DYNAMICSIZES_H

// What the ops' verifiers and folders share.

#ifndef GK_LIB_DIALECT_OPSUPPORT_H
#define GK_LIB_DIALECT_OPSUPPORT_H

#include "Mistake.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/Shapes.h"

namespace gk {

inline ShapeRef shapeOf(mlir::Value tensor) { return tensorType(tensor).getShape(); }

inline bool allAre(ShapeRef numbers, int64_t value) {
  return llvm::count(numbers, value) == std::ssize(numbers);
}

/// Reports `error`, if it is one, on `op`.
mlir::LogicalResult verify(mlir::Operation *op, llvm::Error error);

/// Checks that sums of products of the op's operands can have its result's element type.
mlir::LogicalResult verifyProductType(mlir::Operation *op);

/// Checks that `axis` lies in [0, rank).
llvm::Error checkAxis(int64_t axis, int64_t rank);

/// Folders compute no constant with more elements than this, unless it is a splat.
constexpr int64_t maxFoldedElements = 256;

/// The splat of `type` with the value of `input`, or null if `input` is no splat.
mlir::Attribute foldSplat(mlir::Attribute input, mlir::RankedTensorType type);

/// The constant with `elementAt(index)` at each index, or null if `type` is not small.
mlir::Attribute foldByIndex(mlir::RankedTensorType type,
                            llvm::function_ref<mlir::Attribute(ShapeRef index)> elementAt);

mlir::Attribute elementAt(mlir::DenseElementsAttr constant, ShapeRef index);

/// A number converted to another element type, as `gk.cast` does it.
mlir::Attribute convertElement(mlir::Attribute number, mlir::Type type);

/// An integer element as a signed number. Unsigned ones too large for that saturate.
int64_t toInt64(mlir::Attribute integer);

/// The first of these indices that `gk.check_index` refuses, and its size.
std::optional<std::pair<int64_t, int64_t>> findBadIndex(mlir::DenseIntElementsAttr indices,
                                                        ShapeRef sizes, bool fromEnd,
                                                        std::optional<int64_t> ignore);

} // namespace gk

#endif // GK_LIB_DIALECT_OPSUPPORT_H

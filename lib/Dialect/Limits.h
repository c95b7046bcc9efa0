// The limits on input. MLIR recurses on nesting, so past them it would run out of stack.

#ifndef GK_LIB_DIALECT_LIMITS_H
#define GK_LIB_DIALECT_LIMITS_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gk::limits {

/// How deeply brackets, regions, attributes, types and calls may nest.
constexpr int maxDepth = 200;
constexpr int maxRank = 64;

/// Checks the encoding and the nesting of .mlir text before it is parsed, and gives it without its
/// byte-order mark. Bytecode passes as it is.
mlir::FailureOr<llvm::MemoryBufferRef> checkText(llvm::MemoryBufferRef file,
                                                 mlir::MLIRContext &context);

/// Checks the nesting of IR that is not yet verified, and each tensor's rank and size in bytes.
mlir::LogicalResult checkIR(mlir::Operation *root);

} // namespace gk::limits

#endif // GK_LIB_DIALECT_LIMITS_H

// Which of the user's ops a failed check names, once that op has been expanded.

#ifndef GK_LIB_DIALECT_ORIGIN_H
#define GK_LIB_DIALECT_ORIGIN_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Notes in the location of `op` that it was expanded from an op called `name`, unless an earlier
/// expansion has said so of another. Unlike an attribute, a location does not hinder CSE.
void setOrigin(mlir::Operation *op, llvm::StringRef name);

/// The op that `op` was expanded from, or else its own name.
llvm::StringRef getOrigin(mlir::Operation *op);

/// The location that `op` had before `setOrigin`.
mlir::Location getSourceLocation(mlir::Operation *op);

/// The source's name for a location, or else its file, line and column.
std::string describeLocation(mlir::Location location);

} // namespace gk

#endif // GK_LIB_DIALECT_ORIGIN_H

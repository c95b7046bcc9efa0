// TOSA as the format of a target, and the conversion of a legal graph to MLIR's tosa dialect.

#ifndef GK_LIB_CONVERSION_TOSA_H
#define GK_LIB_CONVERSION_TOSA_H

#include "Expand/Target/Format.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

const Format &getTosaFormat();

/// Replaces the gk ops of each function by TOSA's, but for those that are left to the host. An op
/// that `profile` refuses is an error.
mlir::LogicalResult convertToTosa(mlir::ModuleOp module, const Profile &profile);

/// For a pass that converts, which may not load a dialect while it runs.
void addTosaDialect(mlir::DialectRegistry &registry);

} // namespace gk

#endif // GK_LIB_CONVERSION_TOSA_H

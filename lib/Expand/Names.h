// Checks the names in options, profiles and the registry against the ops that exist.

#ifndef GK_LIB_EXPAND_NAMES_H
#define GK_LIB_EXPAND_NAMES_H

#include "Expand/Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// The registered ops of a dialect.
llvm::SmallVector<mlir::RegisteredOperationName> listDialectOps(mlir::MLIRContext &context,
                                                                llvm::StringRef dialect);

/// Fails on an op or expander that nothing has. Warns of expanders under a misspelt name.
mlir::LogicalResult checkNames(mlir::Operation *root, const ExpanderRegistry &registry,
                               const ExpandOptions &options);

} // namespace gk

#endif // GK_LIB_EXPAND_NAMES_H

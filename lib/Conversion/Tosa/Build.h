// Turns nodes into ops of MLIR's tosa dialect.

#ifndef GK_LIB_CONVERSION_TOSA_BUILD_H
#define GK_LIB_CONVERSION_TOSA_BUILD_H

#include "Graph.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace gk::tosa_export {

/// The value of `node`, after creating the ops that it still needs. Null, with an error, if a
/// constant has no data.
mlir::Value build(mlir::OpBuilder &ir, Graph &graph, Node *node);

/// States the version, level and extensions of TOSA that the module's ops need, if they need any.
void attachEnvironment(mlir::ModuleOp module, const Profile &profile);

void loadDialect(mlir::MLIRContext *context);
void addDialect(mlir::DialectRegistry &registry);

} // namespace gk::tosa_export

#endif // GK_LIB_CONVERSION_TOSA_BUILD_H

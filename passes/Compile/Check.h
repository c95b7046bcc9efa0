// The pieces of a comparison with the interpreter, for tools that run the graph themselves.

#ifndef GK_PASSES_COMPILE_CHECK_H
#define GK_PASSES_COMPILE_CHECK_H

#include "gk/Passes/Compile.h"

namespace gk {

/// A copy of the source for the interpreter, or null. Only ops that have no definition are
/// expanded.
mlir::OwningOpRef<mlir::ModuleOp>
makeReference(mlir::ModuleOp source, const PipelineOptions &options,
              const ExpanderRegistry &registry = ExpanderRegistry::builtin());

/// The error of the approximations that the target permits, or 0.
double getMaxError(const PipelineOptions &options);

/// Names the first op whose result in `legal` is not the reference's, if any is not.
std::optional<std::string> describeDrift(mlir::func::FuncOp reference, mlir::func::FuncOp legal,
                                         llvm::ArrayRef<Array> inputs, double tolerance);

} // namespace gk

#endif // GK_PASSES_COMPILE_CHECK_H

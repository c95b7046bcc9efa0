// Computes constants on the host, whatever the graph is being compiled for.

#ifndef GK_PASSES_EVALUATOR_H
#define GK_PASSES_EVALUATOR_H

#include "gk/Runtime/Array.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace gk {

/// An `Evaluator`: the interpreter if every tensor is small, and otherwise the whole compiler.
llvm::Expected<llvm::SmallVector<Array>> evaluateOnHost(mlir::ModuleOp module);

} // namespace gk

#endif // GK_PASSES_EVALUATOR_H

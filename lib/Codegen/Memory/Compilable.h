// What a function must be for its memory to be planned, and its code emitted.

#ifndef GK_LIB_CODEGEN_MEMORY_COMPILABLE_H
#define GK_LIB_CODEGEN_MEMORY_COMPILABLE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

/// Requires one block of scheduled kernels, constants, aliases, checks and sizes, and of branches
/// and loops with such blocks.
mlir::LogicalResult checkCompilable(mlir::func::FuncOp function);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_COMPILABLE_H

// Gives each tensor its place, and writes that into the IR.

#ifndef GK_LIB_CODEGEN_MEMORY_PLANBUFFERS_H
#define GK_LIB_CODEGEN_MEMORY_PLANBUFFERS_H

#include "Nest/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

/// Gives `gk.buffers` to each kernel, branch and loop of a scheduled function that has none, and
/// adds the copies that are needed. The places that ops already have are verified, and kept.
mlir::LogicalResult planBuffers(mlir::func::FuncOp function, const Machine &machine);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_PLANBUFFERS_H

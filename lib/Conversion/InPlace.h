// Writes in place: `gk.overwrites` in gk, and `bufferization.materialize_in_destination` upstream.

#ifndef GK_LIB_CONVERSION_INPLACE_H
#define GK_LIB_CONVERSION_INPLACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

/// Replaces each `gk.overwrites` of the function by a write into that argument, and keeps
/// bufferization from writing into the others.
void materializeOverwrites(mlir::func::FuncOp function);

/// The opposite, for each write into an argument that the function only returns.
void markOverwrites(mlir::func::FuncOp function);

} // namespace gk

#endif // GK_LIB_CONVERSION_INPLACE_H

// The ops that StableHLO's conversion to linalg leaves behind. They arrive in MLIR's generic form,
// unregistered and so unverified.

#ifndef GK_LIB_CONVERSION_FROMSTABLEHLO_H
#define GK_LIB_CONVERSION_FROMSTABLEHLO_H

#include "gk/Expand/Registry.h"

namespace gk {

/// Replaces a well-formed `stablehlo.while`, `if` or `case` by scf ops.
void convertStablehloControlFlow(mlir::Operation *op);

/// For ops whose regions have been converted.
Expansion expandStablehloReduce(mlir::Operation *op, Emitter &emit);
Expansion expandStablehloScatter(mlir::Operation *op, Emitter &emit);
Expansion expandStablehloSort(mlir::Operation *op, Emitter &emit);

} // namespace gk

#endif // GK_LIB_CONVERSION_FROMSTABLEHLO_H

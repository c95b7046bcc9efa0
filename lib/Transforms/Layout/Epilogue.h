// Lets the elementwise ops after a branch fuse with the kernels within it.

#ifndef GK_LIB_TRANSFORMS_LAYOUT_EPILOGUE_H
#define GK_LIB_TRANSFORMS_LAYOUT_EPILOGUE_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace gk {

/// Copies the elementwise ops that alone read the one result of `branch` into both its sides.
void sinkEpilogue(mlir::scf::IfOp branch);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_LAYOUT_EPILOGUE_H

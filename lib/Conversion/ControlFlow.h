// Brings the counters and conditions of scf ops into the form that gk compiles: sizes.

#ifndef GK_LIB_CONVERSION_CONTROLFLOW_H
#define GK_LIB_CONVERSION_CONTROLFLOW_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace gk {

/// Makes a loop that counts in an integer type count in `index`.
void countInIndex(mlir::scf::ForOp loop);

/// Replaces the extraction of an integer at a fixed place by a gk.read_size.
void readAsSize(mlir::tensor::ExtractOp extract);

} // namespace gk

#endif // GK_LIB_CONVERSION_CONTROLFLOW_H

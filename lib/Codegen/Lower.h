// Lowers fused functions to the LLVM dialect.

#ifndef GK_LIB_CODEGEN_LOWER_H
#define GK_LIB_CODEGEN_LOWER_H

#include "Nest/Machine.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

struct LowerOptions {
  /// Lets results differ in their last bits: a multiply and an add may contract, and a division
  /// may multiply by a reciprocal.
  bool fastMath = false;
  /// If not empty, code calls this external `void(int64_t)` with the number of each kernel before
  /// it starts, and with the count of kernels at the end.
  std::string kernelHook;
  /// Frees a resource once only packed copies of it are read.
  bool releaseWeights = false;
};

/// Replaces each function NAME, of kernels and sizes, with the NAME_shapes and NAME_run of
/// gk/Runtime/ABI.h.
mlir::LogicalResult lowerToLLVM(mlir::ModuleOp module, const Machine &machine,
                                const LowerOptions &options = {});

/// Adds the dialects that `lowerToLLVM` emits.
void addLoweringDialects(mlir::DialectRegistry &registry);

} // namespace gk

#endif // GK_LIB_CODEGEN_LOWER_H

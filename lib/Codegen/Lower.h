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
  /// Frees a resource once only packed copies of it are read, if the module has one function.
  bool releaseWeights = false;
};

/// Replaces each function NAME, of kernels and sizes, with the NAME_shapes and NAME_run of
/// gk/Runtime/ABI.h. NAME_run carries the attributes below.
mlir::LogicalResult lowerToLLVM(mlir::ModuleOp module, const Machine &machine,
                                const LowerOptions &options = {});

/// Adds the dialects that `lowerToLLVM` emits.
void addLoweringDialects(mlir::DialectRegistry &registry);

namespace lowered {
/// The function's name, type, and the attributes of its arguments and results, if it had any.
constexpr llvm::StringLiteral functionAttr = "gk.function";
constexpr llvm::StringLiteral typeAttr = "gk.type";
constexpr llvm::StringLiteral argumentsAttr = "gk.arg_attrs";
constexpr llvm::StringLiteral resultsAttr = "gk.res_attrs";
/// The dense or resource attributes whose data `GkContext::constants` must point to, row-major and
/// with a byte for each i1.
constexpr llvm::StringLiteral constantsAttr = "gk.constants";
/// A dictionary for each launch: `ops` (a string: its source ops), `schedule` (a string), `lanes`,
/// `bytes` (absent if dynamic), and `boundaries` (strings: why it ends where it does).
constexpr llvm::StringLiteral kernelsAttr = "gk.kernels";
/// An LLVM attribute of a kernel's function: its address arithmetic is worth optimising.
constexpr llvm::StringLiteral shortLoopsAttr = "gk-short-loops";
} // namespace lowered

} // namespace gk

#endif // GK_LIB_CODEGEN_LOWER_H

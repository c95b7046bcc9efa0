// What the lowering records about a function, besides its code.

#ifndef GK_LIB_ENGINE_LOWEREDFUNCTION_H
#define GK_LIB_ENGINE_LOWEREDFUNCTION_H

#include "gk/Engine/Signature.h"
#include "gk/Runtime/KernelReport.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

struct LoweredFunction {
  /// The function of that name in a lowered module, or with no name its first.
  static mlir::FailureOr<LoweredFunction> find(mlir::ModuleOp lowered, llvm::StringRef name = "");

  Signature signature;
  std::vector<KernelReport> kernels;
  /// Whether it needs `GkContext::allocator`.
  bool allocates = false;
  /// The data for `GkContext::constants`. Most of it belongs to the MLIR context.
  std::vector<llvm::ArrayRef<char>> constants;
  /// The rest: constants that MLIR keeps in another layout.
  std::vector<Array> unpacked;
};

} // namespace gk

#endif // GK_LIB_ENGINE_LOWEREDFUNCTION_H

// The end of the workspace holds a piece of scratch for each thread that may run a task at once.

#ifndef GK_LIB_CODEGEN_ENTRY_SCRATCH_H
#define GK_LIB_CODEGEN_ENTRY_SCRATCH_H

#include "Codegen/Emit/Code.h"

namespace gk {

struct Scratch {
  static constexpr int64_t maxPieces = 64;

  mlir::Value start;
  Int pieceBytes, pieceCount;
};

/// A GkTask that claims a free piece, and runs a task with it. A pool does not tell a task which
/// thread it is on.
class Lender {
public:
  explicit Lender(mlir::ModuleOp module) : module(module) {}

  /// The i64 entries of its closure.
  static const int64_t closureSize;
  static void fillClosure(Code &code, mlir::Value closure, mlir::LLVM::LLVMFuncOp task,
                          mlir::Value taskClosure, const Scratch &scratch);
  /// Emits it on first use.
  mlir::LLVM::LLVMFuncOp get(const Setting &setting);

private:
  mlir::ModuleOp module;
  mlir::LLVM::LLVMFuncOp function;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_SCRATCH_H

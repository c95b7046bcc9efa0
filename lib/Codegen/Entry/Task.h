// A step as a function that threads call: the GkTask of gk/Runtime/ABI.h.

#ifndef GK_LIB_CODEGEN_ENTRY_TASK_H
#define GK_LIB_CODEGEN_ENTRY_TASK_H

#include "Codegen/Emit/StepEmitter.h"

namespace gk {

struct Task {
  /// One 8-byte entry of the closure.
  struct Capture {
    bool isBuffer;
    unsigned id;
  };
  mlir::LLVM::LLVMFuncOp function;
  llvm::SmallVector<Capture> closure;
  /// Unless this is 0, the function takes a pointer to so much memory as a fourth argument.
  Extent scratchBytes;
  std::unique_ptr<StepEmitter> emitter;
};

mlir::LLVM::LLVMFunctionType getTaskType(mlir::MLIRContext *context, bool takesScratch);

/// Emits tasks into a module. Tasks with the same code, as in repeated layers, are one function.
class TaskEmitter {
public:
  explicit TaskEmitter(mlir::ModuleOp module) : module(module) {}
  Task emit(const KernelStep &step, const KernelPlan &plan, const Setting &setting);

private:
  mlir::ModuleOp module;
  llvm::DenseMap<llvm::hash_code, llvm::SmallVector<mlir::LLVM::LLVMFuncOp, 1>> emitted;
  unsigned count = 0;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_TASK_H

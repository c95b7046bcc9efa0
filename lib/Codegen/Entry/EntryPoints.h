// The two functions of gk/Runtime/ABI.h.

#ifndef GK_LIB_CODEGEN_ENTRY_ENTRYPOINTS_H
#define GK_LIB_CODEGEN_ENTRY_ENTRYPOINTS_H

#include "EntryCode.h"
#include "Scratch.h"
#include "Task.h"

namespace gk {

/// What the functions of a module share.
struct SharedCode {
  explicit SharedCode(mlir::ModuleOp module) : tasks(module), lender(module), messages(module) {}
  TaskEmitter tasks;
  Lender lender;
  Messages messages;
  mlir::LLVM::LLVMFuncOp kernelHook;
};

/// Emits NAME_shapes and NAME_run after `graph`.
void emitEntryPoints(mlir::func::FuncOp graph, const MemoryLayout &buffers, const Setting &setting,
                     SharedCode &shared);

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_ENTRYPOINTS_H

// The two functions of gk/Runtime/ABI.h.

#ifndef GK_LIB_CODEGEN_ENTRY_ENTRYPOINTS_H
#define GK_LIB_CODEGEN_ENTRY_ENTRYPOINTS_H

#include "EntryCode.h"
#include "Places.h"
#include "Scratch.h"
#include "Task.h"

namespace gk {

/// What the functions of a module share.
struct SharedCode {
  explicit SharedCode(mlir::ModuleOp module)
      : tasks(module), lender(module), reserver(module), messages(module) {}
  TaskEmitter tasks;
  Lender lender;
  Reserver reserver;
  Messages messages;
  mlir::LLVM::LLVMFuncOp kernelHook;
};

/// Emits NAME_shapes and NAME_run after the graph. `setting` has the sizes of its first phase.
void emitEntryPoints(const PlannedGraph &graph, const Setting &setting, SharedCode &shared);

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_ENTRYPOINTS_H

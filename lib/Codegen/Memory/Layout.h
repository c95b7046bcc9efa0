// The buffer plan that a function's ops carry, verified and ready to be obeyed.

#ifndef GK_LIB_CODEGEN_MEMORY_LAYOUT_H
#define GK_LIB_CODEGEN_MEMORY_LAYOUT_H

#include "BufferPlan.h"

#include <map>

namespace gk {

struct Slot {
  /// A size that counts if its phase may run.
  struct Need {
    Extent bytes;
    const Phase *phase;
  };
  /// In the workspace, it takes the largest. There are several only if which one that is depends on
  /// the call.
  llvm::SmallVector<Need, 1> needs;
  /// Whether it trades its memory with other slots, and whether that comes from the allocator.
  bool isTraded = false, isAllocated = false;
};

/// A plan in which every tensor has a safe place, and each launch knows if it works in place.
struct MemoryLayout : BufferPlan {
  /// A missing or unsafe place is an error at its op.
  static mlir::FailureOr<MemoryLayout> read(mlir::func::FuncOp function, const Machine &machine,
                                            FunctionSizes &sizes);

  std::map<unsigned, Slot> slots;
};

/// The kernels of a function, and its branches and loops: the ops that get `gk.buffers`.
llvm::SmallVector<mlir::Operation *> listPlannedOps(mlir::func::FuncOp function);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_LAYOUT_H

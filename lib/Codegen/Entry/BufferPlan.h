// Where each tensor of a function lives, and the copies that its results need.

#ifndef GK_LIB_CODEGEN_ENTRY_BUFFERPLAN_H
#define GK_LIB_CODEGEN_ENTRY_BUFFERPLAN_H

#include "Codegen/Emit/Code.h"
#include "Schedule/Step.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <deque>

namespace gk {

using StorageId = unsigned;

struct Storage {
  enum class Kind : uint8_t { Argument, Result, Constant, Workspace };
  Kind kind;
  /// Of the argument, the result or the slot in the workspace.
  unsigned number = 0;
  Extent bytes;
  mlir::ElementsAttr data;
};

/// A kernel, or a copy, which has no op.
struct Launch {
  KernelOp op;
  KernelPlan plan;
  /// For each buffer of the plan.
  llvm::SmallVector<StorageId> storage;
  KernelSteps steps;
};

/// A check of indices, which runs as soon as they are written.
struct IndexCheck {
  CheckIndexOp op;
  size_t launchesBefore;
};

struct BufferPlan {
  /// Plans and schedules a function of kernels, aliases, constants and sizes.
  static mlir::FailureOr<BufferPlan> create(mlir::func::FuncOp function, const Setting &setting);

  /// Emitters refer to their plans, which therefore must not move.
  std::deque<Launch> launches;
  /// In the order in which they run.
  llvm::SmallVector<IndexCheck> checks;
  std::vector<Storage> storage;
  llvm::DenseMap<mlir::Value, StorageId> values;
  /// The bytes of each slot of the workspace. Tensors that are not alive together share one.
  Extents slots;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_BUFFERPLAN_H

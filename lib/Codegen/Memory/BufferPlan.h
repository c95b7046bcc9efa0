// A scheduled function as its memory sees it: launches, index checks, and who needs which tensor
// until when.

#ifndef GK_LIB_CODEGEN_MEMORY_BUFFERPLAN_H
#define GK_LIB_CODEGEN_MEMORY_BUFFERPLAN_H

#include "Schedule/Schedule.h"
#include "gk/Dialect/Place.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

using StorageId = unsigned;

/// The elements of a tensor, which its reshapes share, or of a kernel's temporary.
struct Storage {
  Extent bytes;
  /// A constant has `data`. Anything else has a `place`, once it is planned.
  mlir::ElementsAttr data;
  std::optional<Place> place;
  /// The launch that writes it, if any does, and the last that must not take its memory.
  std::optional<size_t> writer;
  size_t lastLaunch = 0;
  mlir::Operation *lastReader = nullptr;
};

struct Launch {
  KernelOp op;
  KernelPlan plan;
  KernelSteps steps;
  llvm::SmallVector<OperandToPack, 1> operandsToPack;
  /// For each buffer of the plan.
  llvm::SmallVector<StorageId> storage;
};

struct IndexCheck {
  CheckIndexOp op;
  size_t launchesBefore;
};

struct BufferPlan {
  /// Takes the places of the kernels that have `gk.buffers`, whether or not they are safe. The
  /// function must pass `checkCompilable`.
  static mlir::FailureOr<BufferPlan> read(mlir::func::FuncOp function, const Machine &machine,
                                          SizeAnalysis &sizes);

  /// Appends a launch, with new storage for what it writes.
  void addLaunch(KernelOp kernel, ScheduledKernel scheduled);

  const Storage &get(mlir::Value tensor) const { return storage[values.at(tensor)]; }

  /// Both in the order in which they run.
  llvm::SmallVector<Launch, 0> launches;
  llvm::SmallVector<IndexCheck> checks;
  std::vector<Storage> storage;
  llvm::DenseMap<mlir::Value, StorageId> values;
};

/// Where the caller looks for what the function returns here.
Place getPromisedPlace(mlir::OpOperand &returned);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_BUFFERPLAN_H

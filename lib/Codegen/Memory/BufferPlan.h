// A scheduled function as its memory sees it: what happens in which order, and who needs which
// tensor until when.

#ifndef GK_LIB_CODEGEN_MEMORY_BUFFERPLAN_H
#define GK_LIB_CODEGEN_MEMORY_BUFFERPLAN_H

#include "Analysis/FunctionSizes.h"
#include "Schedule/Schedule.h"
#include "gk/Dialect/Place.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

using StorageId = unsigned;
/// The number of an event.
using Time = size_t;

/// The elements of a tensor, which its reshapes share, or of a kernel's temporary.
struct Storage {
  /// As `phase` knows them.
  Extent bytes;
  const Phase *phase = nullptr;
  /// Whether its memory comes from the allocator.
  bool isAllocated = false;
  /// A constant has `data`. Anything else has a `place`, once it is planned.
  mlir::ElementsAttr data;
  std::optional<Place> place;
  /// What is read within a loop, and written before it, is needed until the loop ends.
  Time written = 0, lastNeeded = 0;
  /// The result of a loop lies where this block argument does.
  std::optional<StorageId> argument;
};

struct Launch {
  KernelOp op;
  KernelPlan plan;
  KernelSteps steps;
  llvm::SmallVector<OperandToPack, 1> operandsToPack;
  /// For each buffer of the plan.
  llvm::SmallVector<StorageId> storage;
  bool isInLoop = false;
};

/// A tensor that a branch or loop hands over. Its slot trades memory with that of the target.
struct Move {
  mlir::OpOperand *operand;
  StorageId source, target;
};

/// The start of the function, a launch, a check of indices, the reading of a size, a handover, or
/// the end of a loop.
struct Event {
  mlir::Operation *op;
  std::optional<size_t> launch;
  /// All that it needs, and those of them that are new.
  llvm::SmallVector<StorageId> uses, writes;
  llvm::SmallVector<Move, 0> moves;
};

struct BufferPlan {
  /// Takes the places of the ops that have `gk.buffers`, whether or not they are safe. The
  /// function must pass `checkCompilable`.
  static mlir::FailureOr<BufferPlan> read(mlir::func::FuncOp function, const Machine &machine,
                                          FunctionSizes &sizes);

  /// Appends the launch of a kernel that comes just before the function returns.
  void addLastLaunch(KernelOp kernel, ScheduledKernel scheduled, FunctionSizes &sizes);

  const Storage &get(mlir::Value tensor) const { return storage[values.at(tensor)]; }
  /// The launch that writes it, or null.
  Launch *findWriter(StorageId id);

  /// Both in program order, with each body once.
  llvm::SmallVector<Launch, 0> launches;
  std::vector<Event> events;
  std::vector<Storage> storage;
  llvm::DenseMap<mlir::Value, StorageId> values;
  /// The events that may fail a call, with all that may allocate.
  std::vector<Time> risks;
  /// The results whose sizes are not known when a call starts.
  llvm::SmallVector<int32_t> allocatedResults;
};

/// The tensors among the results of a branch or loop, and among the arguments of the first block of
/// an scf.while: what the two lists of its `gk.buffers` place.
std::array<llvm::SmallVector<mlir::Value>, 2> listPlacedTensors(mlir::Operation *op);

/// Where the caller looks for what the function returns here.
Place getPromisedPlace(mlir::OpOperand &returned);

/// Whether what the function returns here surely fits into the caller's buffer when it is written.
/// A kernel may run before the check that gives its result the sizes that the caller was told.
bool fitsPromisedPlace(mlir::OpOperand &returned, const BufferPlan &plan, FunctionSizes &sizes);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_BUFFERPLAN_H

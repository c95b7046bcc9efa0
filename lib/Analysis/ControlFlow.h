// The branches and loops that compiled code can have, and how values pass through them.

#ifndef GK_LIB_ANALYSIS_CONTROLFLOW_H
#define GK_LIB_ANALYSIS_CONTROLFLOW_H

#include "mlir/IR/Operation.h"

namespace gk {

/// An scf.for or scf.while.
bool isLoop(mlir::Operation *op);
/// A loop, or an scf.if.
bool isControlFlow(mlir::Operation *op);

/// The targets take the values of the sources, all at once.
struct Handover {
  llvm::MutableArrayRef<mlir::OpOperand> sources;
  mlir::ValueRange targets;
};

/// What a loop hands to its first trip, or the terminator of a branch or loop to whatever runs
/// next. Other ops have none.
std::optional<Handover> getHandover(mlir::Operation *op);

/// The block arguments whose last values are the loop's results.
mlir::ValueRange getResultArguments(mlir::Operation *loop);

/// A scatter, or a concat that appends rows to a dynamic number of them. It need not copy its first
/// operand if it takes that one's place.
bool isUpdate(mlir::Operation *op);

/// Calls `visit` on each dynamic axis of `value`, if that is a tensor.
void forEachDynamicAxis(mlir::Value value, llvm::function_ref<void(int64_t)> visit);

} // namespace gk

#endif // GK_LIB_ANALYSIS_CONTROLFLOW_H

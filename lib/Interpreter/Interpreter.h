// Slow, obvious evaluation of a function: the reference that compiled code is compared with.

#ifndef GK_LIB_INTERPRETER_INTERPRETER_H
#define GK_LIB_INTERPRETER_INTERPRETER_H

#include "gk/Runtime/Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

/// Called after each op, those within a kernel or a loop too. `valueOf` copies out one of the op's
/// tensor operands or results. Failure stops the interpreter, which adds no diagnostic of its own.
using Observer = llvm::function_ref<mlir::LogicalResult(
    mlir::Operation *op, llvm::function_ref<Array(mlir::Value)> valueOf)>;

/// Evaluates a verified function of primitives, composites, kernels and the branches and loops of
/// `scf`, and returns every result. The inputs never change: a result that overwrites an argument
/// is returned like any other.
///
/// Each op is evaluated by its definition, in double or wider, and rounded once to its declared
/// type. Inputs or sizes that do not fit, and ops without a definition, are diagnostics.
mlir::FailureOr<llvm::SmallVector<Array>>
interpret(mlir::func::FuncOp function, llvm::ArrayRef<Array> inputs, Observer observe = nullptr);

/// The same, but each float that an op reads is first moved at random, by up to `noise` times
/// itself. How far a result then moves shows how much of it rounding decides.
mlir::FailureOr<llvm::SmallVector<Array>> interpretWithNoise(mlir::func::FuncOp function,
                                                             llvm::ArrayRef<Array> inputs,
                                                             double noise, uint64_t seed);

} // namespace gk

#endif // GK_LIB_INTERPRETER_INTERPRETER_H

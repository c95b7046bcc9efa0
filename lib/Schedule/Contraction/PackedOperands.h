// Matches a kernel's constant operands with the layouts in which its steps read them.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_PACKEDOPERANDS_H
#define GK_LIB_SCHEDULE_CONTRACTION_PACKEDOPERANDS_H

#include "Schedule/Step.h"
#include "gk/Dialect/Attributes.h"

namespace gk {

/// Null unless the tensor is a constant of a static shape, with data that can be copied.
mlir::ElementsAttr findConstantData(mlir::Value tensor);

/// Sets `isConstant` on the buffers of the operands that are packed, or could be.
void markConstants(KernelPlan &plan, KernelOp kernel);

struct OperandToPack {
  mlir::OpOperand *operand;
  PackingAttr packing;
};

/// The operands that the steps read packed, and that are not yet. It is an error if they read one
/// in two layouts, or in another than it already has.
mlir::FailureOr<llvm::SmallVector<OperandToPack, 1>>
findOperandsToPack(KernelOp kernel, const KernelPlan &plan,
                   llvm::ArrayRef<const KernelStep *> steps);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_PACKEDOPERANDS_H

// The gk dialect and the traits that its ops share.

#ifndef GK_DIALECT_DIALECT_H
#define GK_DIALECT_DIALECT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "gk/Dialect/Dialect.h.inc"
#include "gk/Dialect/Enums.h.inc"

namespace gk {

class SizeRule;

namespace detail {
mlir::LogicalResult verifySizeRule(mlir::Operation *op);
mlir::LogicalResult verifyElementwise(mlir::Operation *op);
mlir::OpFoldResult foldElementwise(mlir::Operation *op, llvm::ArrayRef<mlir::Attribute> operands);
} // namespace detail

/// A primitive whose operands and result have one shape, and that works element by element.
template <typename ConcreteOp>
struct Elementwise : mlir::OpTrait::TraitBase<ConcreteOp, Elementwise> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return detail::verifyElementwise(op);
  }
  static mlir::OpFoldResult foldTrait(mlir::Operation *op,
                                      llvm::ArrayRef<mlir::Attribute> operands) {
    return detail::foldElementwise(op, operands);
  }
};

/// An op that has no code of its own: an expander rewrites it into primitives.
template <typename ConcreteOp>
struct Composite : mlir::OpTrait::TraitBase<ConcreteOp, Composite> {};

/// Traits.td says what each one means.
namespace trait {
#define GK_TRAIT(Name)                                                                             \
  template <typename ConcreteOp>                                                                   \
  struct Name : mlir::OpTrait::TraitBase<ConcreteOp, Name> {}
GK_TRAIT(Check);
GK_TRAIT(Combining);
GK_TRAIT(Commutative);
GK_TRAIT(NoWork);
GK_TRAIT(ReadsInOrder);
GK_TRAIT(Relaxable);
GK_TRAIT(Reshaping);
GK_TRAIT(SelfInverse);
GK_TRAIT(SharesMemory);
GK_TRAIT(Source);
GK_TRAIT(View);
#undef GK_TRAIT
} // namespace trait

// Questions about any op, which its traits answer.

/// It only changes the index at which its first operand is read.
bool isView(mlir::Operation *op);
/// A view that keeps each element at its place in memory.
bool isAlias(mlir::Operation *op);
/// Its result is the very memory of its first operand: an alias, or a check of indices.
bool sharesOperandMemory(mlir::Operation *op);
/// It can fail a call.
bool isCheck(mlir::Operation *op);
/// An op of this dialect that gives a size.
bool isSizeOp(mlir::Operation *op);
/// A primitive that gives a tensor, and cannot fail.
bool mayBeInKernel(mlir::Operation *op);
/// It reads each element of its operands once, in order.
bool readsInOrder(mlir::Operation *op);
/// An op of this dialect that a target must run, unlike constants, sizes and kernels.
bool doesWork(mlir::Operation *op);

/// The i1 tensor in the shape of `type`.
mlir::Type getMaskType(mlir::Type type);

/// The type of a value that is known to be a ranked tensor.
inline mlir::RankedTensorType tensorType(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType());
}

/// Whether integers of this element type have no sign, which includes i1.
inline bool isUnsigned(mlir::Type element) {
  return element.isUnsignedInteger() || element.isInteger(1);
}

/// The bytes that one element takes in memory.
int64_t getElementBytes(mlir::Type element);

} // namespace gk

#include "gk/Dialect/Traits.h.inc"

#endif // GK_DIALECT_DIALECT_H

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
namespace detail {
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

#endif // GK_DIALECT_DIALECT_H

// Elementwise ops as vector code.

#ifndef GK_LIB_CODEGEN_MATH_ELEMENTMATH_H
#define GK_LIB_CODEGEN_MATH_ELEMENTMATH_H

#include "Nest/Machine.h"
#include "gk/Dialect/Dialect.h"

#include "mlir/IR/Builders.h"

namespace gk {

/// Emits arithmetic at a builder's insertion point, in the arith, math, vector, scf and llvm
/// dialects. Every value is a 1-D vector of a register type, whose length is a power of two.
/// No lane traps or gives poison, whatever it holds, and no result depends on the length.
class ElementMath {
public:
  ElementMath(mlir::OpBuilder &builder, mlir::Location loc, const Machine &machine)
      : builder(builder), loc(loc), machine(machine) {}

  /// How an element is held: f16 and bf16 as their bits in an i16, integers without a sign.
  static mlir::Type registerType(mlir::Type element);

  /// The value that leaves others unchanged when combined with them.
  static mlir::TypedAttr identity(Combiner combiner, mlir::Type element);

  mlir::Value constant(mlir::TypedAttr scalar, int64_t lanes);

  /// Reports the first elementwise op within `root` that `apply` has no code for.
  static mlir::LogicalResult checkOps(mlir::Operation *root);

  /// Computes an elementwise op on real elements. `constants[i]` is the scalar that fills operand
  /// `i` where that is known, and otherwise null.
  mlir::Value apply(mlir::Operation *op, mlir::ValueRange operands,
                    llvm::ArrayRef<mlir::Attribute> constants);

  /// Converts as `gk.cast` does.
  mlir::Value convert(mlir::Value x, mlir::Type from, mlir::Type to);

  /// One step of a reduction.
  mlir::Value combine(Combiner combiner, mlir::Type element, mlir::Value a, mlir::Value b);

  /// a + b in f32 or f64, and what its rounding lost. That is 0 if the sum is not finite.
  std::pair<mlir::Value, mlir::Value> addExactly(mlir::Value a, mlir::Value b);

  /// a * b + c in f32 or f64, rounded once where the machine has FMA.
  mlir::Value multiplyAdd(mlir::Value a, mlir::Value b, mlir::Value c);

private:
  mlir::OpBuilder &builder;
  mlir::Location loc;
  const Machine &machine;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_MATH_ELEMENTMATH_H

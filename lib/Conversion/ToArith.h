// What gk ops do to one element, as scalar ops of the arith and math dialects.

#ifndef GK_LIB_CONVERSION_TOARITH_H
#define GK_LIB_CONVERSION_TOARITH_H

#include "gk/Dialect/Dialect.h"

namespace gk {

/// Integer values are signless, as arith requires, so an `element` type says how to read them.
/// Where arith leaves a result undefined, the code gives gk's.
class ScalarEmitter {
public:
  explicit ScalarEmitter(mlir::ImplicitLocOpBuilder &ir) : ir(ir) {}

  /// Between an element as a tensor holds it and as arith takes it.
  mlir::Value dropSign(mlir::Value x);
  mlir::Value restoreSign(mlir::Value x, mlir::Type element);

  mlir::Value constant(mlir::Type element, int64_t number);
  mlir::Value constant(mlir::Attribute number);
  mlir::Value identity(Combiner combiner, mlir::Type element);

  /// Null for an op that has no such form.
  mlir::Value apply(mlir::Operation *elementwise, mlir::ValueRange x);
  mlir::Value convert(mlir::Value x, mlir::Type from, mlir::Type to);
  mlir::Value combine(Combiner combiner, mlir::Type element, mlir::Value a, mlir::Value b);

private:
  template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
  mlir::Value byKind(mlir::Type element, mlir::Value a, mlir::Value b);
  mlir::Value select(mlir::Value condition, mlir::Value onTrue, mlir::Value onFalse);
  mlir::Value compare(Comparison predicate, mlir::Type element, mlir::Value a, mlir::Value b);
  mlir::Value negate(mlir::Type element, mlir::Value x);
  mlir::Value absolute(mlir::Type element, mlir::Value x);
  mlir::Value divide(mlir::Type element, mlir::Value a, mlir::Value b, bool isRemainder);
  mlir::Value power(mlir::Type element, mlir::Value base, mlir::Value exponent);
  mlir::Value shift(mlir::Type element, mlir::Value x, mlir::Value count, bool isLeft);
  mlir::Value saturate(mlir::Value x, mlir::Type to);

  mlir::ImplicitLocOpBuilder &ir;
};

} // namespace gk

#endif // GK_LIB_CONVERSION_TOARITH_H

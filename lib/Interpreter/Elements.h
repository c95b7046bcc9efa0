// Element types: rounding to them, and reading and writing them in memory.

#ifndef GK_LIB_INTERPRETER_ELEMENTS_H
#define GK_LIB_INTERPRETER_ELEMENTS_H

#include "Dense.h"
#include "gk/Runtime/Array.h"

namespace gk::interpreter {

/// The values that an integer type holds. An `index` has 64 bits.
struct IntegerRange {
  explicit IntegerRange(mlir::Type type);

  unsigned width;
  Integer lowest, highest;
};

/// The nearest values of the type `element`, by the rules of `gk.cast`.
Dense convert(const Dense &x, mlir::Type element);

/// A reduction in which the extreme of no integers is an end of the range of `element`.
Dense reduce(Combiner combiner, const Dense &x, IntsRef axes, mlir::Type element);

DType toDType(mlir::Type element);
Dense load(const Array &array);
/// `x` has been converted to the type `element`.
Array store(const Dense &x, mlir::Type element);

/// The elements of a dense or resource attribute.
Dense load(mlir::ElementsAttr attribute);

} // namespace gk::interpreter

#endif // GK_LIB_INTERPRETER_ELEMENTS_H

// The ops that gk and the math dialect both have, with one meaning.

#ifndef GK_LIB_CONVERSION_TWINS_H
#define GK_LIB_CONVERSION_TWINS_H

#include "mlir/IR/Operation.h"

namespace gk {

/// Each takes floats of one type, and gives that type. A composite only comes in this way: it is
/// expanded before it goes out.
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> twins[] = {
    {"gk.acos", "math.acos"},   {"gk.acosh", "math.acosh"},     {"gk.asin", "math.asin"},
    {"gk.asinh", "math.asinh"}, {"gk.atan", "math.atan"},       {"gk.atanh", "math.atanh"},
    {"gk.ceil", "math.ceil"},   {"gk.cos", "math.cos"},         {"gk.cosh", "math.cosh"},
    {"gk.erf", "math.erf"},     {"gk.erfc", "math.erfc"},       {"gk.exp", "math.exp"},
    {"gk.expm1", "math.expm1"}, {"gk.floor", "math.floor"},     {"gk.log", "math.log"},
    {"gk.log1p", "math.log1p"}, {"gk.round", "math.roundeven"}, {"gk.rsqrt", "math.rsqrt"},
    {"gk.sin", "math.sin"},     {"gk.sinh", "math.sinh"},       {"gk.sqrt", "math.sqrt"},
    {"gk.tan", "math.tan"},     {"gk.tanh", "math.tanh"},       {"gk.atan2", "math.atan2"},
    {"gk.log2", "math.log2"},   {"gk.log10", "math.log10"},
};

/// The name of the op's twin in the other dialect, or else empty.
inline llvm::StringRef findTwin(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  for (auto [ours, theirs] : twins)
    if (name == ours || name == theirs)
      return name == ours ? theirs : ours;
  return {};
}

} // namespace gk

#endif // GK_LIB_CONVERSION_TWINS_H

// The functions behind the elementwise ops, by the file that defines them.

#ifndef GK_LIB_CODEGEN_MATH_FUNCTIONS_H
#define GK_LIB_CODEGEN_MATH_FUNCTIONS_H

#include "DoubleWord.h"

#include <optional>

namespace gk::vec {

// Exponential.cpp
/// e^(x + tail), for a `tail` that is finite and tiny.
Vec exp(const Vec &x, const std::optional<Vec> &tail = std::nullopt);
Vec expm1(const Vec &x);
Vec tanh(const Vec &x);
Vec erf(const Vec &x);
Vec erfc(const Vec &x);

// Logarithm.cpp
Vec log(const Vec &x);
Vec log1p(const Vec &x);
/// The logarithm of an f64, to about 63 bits.
DoubleWord preciseLog(const Vec &x);

// Power.cpp
Vec rsqrt(const Vec &x);
Vec pow(const Vec &x, const Vec &y, std::optional<double> knownY);

// Trigonometry.cpp
Vec sin(const Vec &x);
Vec cos(const Vec &x);
Vec atan(const Vec &x);

// Arithmetic.cpp
/// Of floats, giving NaN if either is. A chain through `a` is the shorter.
Vec max(const Vec &a, const Vec &b);
Vec min(const Vec &a, const Vec &b);
Vec floatRemainder(const Vec &x, const Vec &y);

struct Division {
  Vec quotient, remainder;
};
Division divideIntegers(const Vec &x, const Vec &y, bool isUnsigned, bool isConstantY);
Vec integerPower(const Vec &x, const Vec &y, bool isUnsigned, std::optional<llvm::APInt> knownY);
Vec shiftLeft(const Vec &x, const Vec &count);
Vec shiftRight(const Vec &x, const Vec &count, bool isUnsigned);

// Conversion.cpp
/// Whether this is f16 or bf16.
bool isHalf(mlir::Type element);
/// Converts between the register types of two element types, as `gk.cast` does.
Vec convert(const Vec &x, mlir::Type from, mlir::Type to);

} // namespace gk::vec

#endif // GK_LIB_CODEGEN_MATH_FUNCTIONS_H

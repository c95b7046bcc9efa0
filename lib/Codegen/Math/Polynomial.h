// Evaluates polynomials on vectors.

#ifndef GK_LIB_CODEGEN_MATH_POLYNOMIAL_H
#define GK_LIB_CODEGEN_MATH_POLYNOMIAL_H

#include "Avx512.h"

namespace gk::vec {

/// `factor` times the polynomial with these coefficients, lowest power first.
inline Vec horner(llvm::ArrayRef<double> coefficients, const Vec &x, double factor = 1) {
  Vec sum = splat(x, coefficients.back() * factor);
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient * factor);
  return sum;
}

/// One approximation, at the degree that each float type needs.
struct Polynomial {
  llvm::ArrayRef<double> f32, f64;

  llvm::ArrayRef<double> coefficients(const Vec &x) const { return x.pick(f32, f64); }
  Vec operator()(const Vec &x) const { return horner(coefficients(x), x); }
};

/// A polynomial around each of 32 multiples of `step`, for f32 on AVX-512.
struct Piecewise {
  double step;
  /// A table for each power, lowest first.
  llvm::ArrayRef<double> rows;

  double lastCentre() const { return (avx512::tableSize - 1) * step; }

  /// `x` lies between 0 and half a step past the last centre, or is NaN.
  Vec operator()(const Vec &x) const {
    Vec shifted = mulAdd(x, 1 / step, roundingShift(x));
    Vec distance = mulAdd(shifted - roundingShift(x), -step, x);
    return perRegister({bits(shifted), distance}, [&](const Vecs &in) {
      llvm::ArrayRef<double> rest = rows;
      Vec sum = avx512::lookUp(rest.take_back(avx512::tableSize), in[0]);
      while (!(rest = rest.drop_back(avx512::tableSize)).empty())
        sum = mulAdd(sum, in[1], avx512::lookUp(rest.take_back(avx512::tableSize), in[0]));
      return sum;
    });
  }
};

} // namespace gk::vec

#endif // GK_LIB_CODEGEN_MATH_POLYNOMIAL_H

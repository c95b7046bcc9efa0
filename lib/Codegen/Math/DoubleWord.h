// Arithmetic in twice the precision of a float type.

#ifndef GK_LIB_CODEGEN_MATH_DOUBLEWORD_H
#define GK_LIB_CODEGEN_MATH_DOUBLEWORD_H

#include "Vec.h"

namespace gk::vec {

/// The sum of a float and a much smaller one.
struct DoubleWord {
  Vec high, low;
};

/// Knuth's two-sum.
inline DoubleWord exactSum(const Vec &a, const Vec &b) {
  Vec sum = a + b;
  Vec fromB = sum - a;
  Vec lostOfA = a - (sum - fromB);
  return {sum, lostOfA + (b - fromB)};
}

inline DoubleWord exactProduct(const Vec &a, const Vec &b) {
  Vec product = a * b;
  return {product, productError(a, b, product)};
}

inline DoubleWord operator+(const DoubleWord &a, const DoubleWord &b) {
  auto [high, low] = exactSum(a.high, b.high);
  return {high, low + (a.low + b.low)};
}

inline DoubleWord operator*(const DoubleWord &a, const DoubleWord &b) {
  auto [high, low] = exactProduct(a.high, b.high);
  return {high, mulAdd(a.high, b.low, mulAdd(a.low, b.high, low))};
}

} // namespace gk::vec

#endif // GK_LIB_CODEGEN_MATH_DOUBLEWORD_H

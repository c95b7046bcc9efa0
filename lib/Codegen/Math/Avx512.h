// AVX-512 instructions on f32 that no generic op gives. All take vectors of any length.

#ifndef GK_LIB_CODEGEN_MATH_AVX512_H
#define GK_LIB_CODEGEN_MATH_AVX512_H

#include "Vec.h"

namespace gk::vec::avx512 {

inline constexpr int tableSize = 32;

inline bool handles(const Vec &x) { return x.machine->hasAvx512 && x.width() == 32; }

/// x * 2^floor(exponent). An infinite exponent wins over a NaN in `x`.
Vec scale(const Vec &x, const Vec &exponent);

/// floor(log2 |x|), which is infinite at 0 and at infinity.
Vec exponent(const Vec &x);

/// `x` scaled by a power of two into [3/4, 3/2): 1 at 0 and at infinity, and NaN below 0.
Vec mantissa(const Vec &x);

/// 1 / sqrt(x) to 14 bits.
Vec estimateRsqrt(const Vec &x);

/// The entries of `table` that the low five bits of `index` name.
Vec lookUp(llvm::ArrayRef<double> table, const Vec &index);

} // namespace gk::vec::avx512

#endif // GK_LIB_CODEGEN_MATH_AVX512_H

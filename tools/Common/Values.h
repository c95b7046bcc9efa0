// Makes up and reads the elements of arrays.

#ifndef GK_TOOLS_COMMON_VALUES_H
#define GK_TOOLS_COMMON_VALUES_H

#include "gk/Runtime/Array.h"

namespace gk::tool {

/// Unwritten elements hold this byte. As a float it is huge, and unlike NaN matches no result.
constexpr uint8_t poisonByte = 0xFB;

/// How many values a random integer takes, unless an index needs fewer.
constexpr uint64_t defaultIntegerCount = 5;

/// Floats lie in [-2, 2), and integers among `integerCount` from the lowest on. A seed gives the
/// same values on any system.
void fillRandomly(Array &array, uint64_t seed, uint64_t integerCount = defaultIntegerCount,
                  uint64_t lowestInteger = 0);

/// Clears the sign of each real float.
void makePositive(Array &array);

/// Such as "[1.5, 2, ...]".
std::string describeFirstValues(const Array &array);

inline bool isInteger(DType type) { return DType::I8 <= type && type <= DType::U64; }
inline bool isRealFloat(DType type) { return DType::F16 <= type && type <= DType::F64; }

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_VALUES_H

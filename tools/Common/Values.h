// Makes up and reads the elements of arrays.

#ifndef GK_TOOLS_COMMON_VALUES_H
#define GK_TOOLS_COMMON_VALUES_H

#include "gk/Runtime/Array.h"

namespace gk::tool {

/// Unwritten elements hold this byte. As a float it is huge, and unlike NaN matches no result.
constexpr uint8_t poisonByte = 0xFB;

/// Floats lie in [-2, 2), and integers from 0 to 4. A seed gives the same values on any system.
void fillRandomly(Array &array, uint64_t seed);

/// Such as "[1.5, 2, ...]".
std::string describeFirstValues(const Array &array);

/// The mean magnitude of the finite floats, or 0.
double getTypicalMagnitude(const Array &array);

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_VALUES_H

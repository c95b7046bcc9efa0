// Checks a tensor against a parameter.

#include "gk/Runtime/Signature.h"

#include <algorithm>

std::optional<std::string> gk::Parameter::findMismatch(DType actualType,
                                                       std::span<const int64_t> actualShape) const {
  auto fits = [](int64_t size, int64_t actual) {
    return actual >= 0 && (size < 0 || size == actual);
  };
  if (actualType == dtype && std::ranges::equal(shape, actualShape, fits))
    return std::nullopt;
  return "'" + name + "' must be a " + spell(dtype, shape) + ", but is a " +
         spell(actualType, actualShape);
}

// Compares a result with its reference.

#ifndef GK_LIB_INTERPRETER_COMPARE_H
#define GK_LIB_INTERPRETER_COMPARE_H

#include "gk/Runtime/Array.h"

#include <optional>
#include <string>
#include <vector>

namespace gk {

/// A finite value passes if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  /// If not empty, each element's own `absolute`.
  std::span<const double> absolutes;
};

/// Describes how the arrays differ, with the first element that does, or gives nothing if they
/// agree. Types, shapes, integers and infinities must be equal, NaN matches only NaN, and the two
/// zeros match each other. So do all complex numbers with a part that is not finite.
std::optional<std::string> findMismatch(const Array &actual, const Array &expected,
                                        Tolerance tolerance = {});

/// The magnitude of each float, or of its difference from that of an `origin` like it. Integers
/// give none.
std::vector<double> getMagnitudes(const Array &array, const Array *origin = nullptr);

/// Each element, or each part of a complex one.
std::vector<double> getNumbers(const Array &array);

} // namespace gk

#endif // GK_LIB_INTERPRETER_COMPARE_H

// Bounds on the elements of a tensor, from the ops that compute it.

#ifndef GK_LIB_ANALYSIS_RANGES_H
#define GK_LIB_ANALYSIS_RANGES_H

#include "mlir/IR/Value.h"

#include <cmath>

namespace gk {

/// Every element lies in [low, high], or is NaN. Bounds past 2^53 on integers are only rough.
struct ElementRange {
  double low = -INFINITY, high = INFINITY;
  bool mayBeNan = false;

  /// All the values of an element type.
  static ElementRange of(mlir::Type element);
  /// The whole numbers that an element type holds without a gap.
  static ElementRange ofWholeNumbers(mlir::Type element);

  bool isFinite() const { return !mayBeNan && std::isfinite(low) && std::isfinite(high); }
  bool isWithin(ElementRange other) const {
    return low >= other.low && high <= other.high && (!mayBeNan || other.mayBeNan);
  }
};

/// Whether large constants are read, to learn that they are finite.
enum class Weights : uint8_t { Skip, Read };

/// It looks back over a bounded number of ops. Indices are taken to pass their `gk.check_index`.
ElementRange getRange(mlir::Value tensor, Weights weights = Weights::Skip);

} // namespace gk

#endif // GK_LIB_ANALYSIS_RANGES_H

// The types in which totals are kept.

#ifndef GK_LIB_SCHEDULE_ACCUMULATORS_H
#define GK_LIB_SCHEDULE_ACCUMULATORS_H

#include "Nest/Nest.h"

namespace gk {

/// The type in which a node accumulates. Products of many floats run in f64: blocks do not help.
mlir::Type getAccumulatorType(const Nest &nest, const Node &reduction);

/// How a total is kept that takes its terms one at a time. Sums and products of floats run in f64.
/// A sum of f64 has a second part: by how much rounding has made the first too large.
struct TotalFormat {
  /// Unless it `mayWiden`, it is a plain element.
  TotalFormat(Combiner combiner, mlir::Type element, bool mayWiden = true);

  /// Whether it holds more than an element does.
  bool isWide() const { return type != element || partCount > 1; }

  Combiner combiner;
  /// `type` is that of the parts and of the terms.
  mlir::Type element, type;
  int64_t partCount = 1;
};

} // namespace gk

#endif // GK_LIB_SCHEDULE_ACCUMULATORS_H

// The parts of `#gk.versions`.

#ifndef GK_DIALECT_VERSIONS_H
#define GK_DIALECT_VERSIONS_H

#include "mlir/IR/Attributes.h"

#include <limits>
#include <string>
#include <vector>

namespace gk {

/// The sizes from `least` to `most`, both included.
struct SizeRange {
  /// Larger than any size: `inf` as a bound, and `never` as a threshold.
  static constexpr int64_t infinity = std::numeric_limits<int64_t>::max();

  int64_t least = 0, most = infinity;
  bool operator==(const SizeRange &) const = default;
};

/// Holds if the named quantity of a loop nest lies in one of the ranges.
struct SizeCondition {
  std::string quantity;
  std::vector<SizeRange> ranges;
  bool operator==(const SizeCondition &) const = default;
};

/// A schedule for the calls in which all the conditions hold. A null one is still to be chosen.
struct Version {
  std::vector<SizeCondition> conditions;
  mlir::Attribute schedule;
  bool operator==(const Version &) const = default;
};

using Versions = std::vector<Version>;
llvm::hash_code hash_value(const Versions &versions);

} // namespace gk

#endif // GK_DIALECT_VERSIONS_H

// What the search for legal ops tried, and why it failed.

#ifndef GK_LIB_EXPAND_TARGET_DEADEND_H
#define GK_LIB_EXPAND_TARGET_DEADEND_H

#include "gk/Expand/Violation.h"

#include "mlir/IR/Location.h"

#include <memory>
#include <string>
#include <vector>

namespace gk {

/// Why an expander gave no replacement.
struct Refusal {
  std::string reason;
  /// Whether it went wrong, as opposed to declining.
  bool isMistake = false;
  /// The `max_error` that would have permitted it.
  std::optional<double> error;
};

/// Why an op stays illegal.
struct DeadEnd {
  struct Attempt {
    std::string expander;
    Refusal refusal;
    /// The emitted op that stays illegal, if that is the reason.
    std::unique_ptr<DeadEnd> cause;
    /// Further emitted ops that are known to stay illegal.
    std::vector<std::unique_ptr<DeadEnd>> otherCauses;
  };

  std::string opName;
  mlir::Location location;
  std::string obstacle;
  std::vector<Attempt> attempts;
  /// The obstacle as data.
  std::vector<Violation> violations;
  /// The op in the graph. Null for one that an expander emitted.
  mlir::Operation *op = nullptr;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_DEADEND_H

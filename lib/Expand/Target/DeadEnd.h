// What the search for legal ops tried, and why it failed.

#ifndef GK_LIB_EXPAND_TARGET_DEADEND_H
#define GK_LIB_EXPAND_TARGET_DEADEND_H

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
};

/// Why an op stays illegal.
struct DeadEnd {
  struct Attempt {
    std::string expander;
    Refusal refusal;
    /// The emitted op that stays illegal, if that is the reason.
    std::unique_ptr<DeadEnd> cause;
  };

  std::string opName;
  mlir::Location location;
  std::string obstacle;
  std::vector<Attempt> attempts;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_DEADEND_H

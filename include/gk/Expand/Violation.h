// Why a target refuses an op, as data.

#ifndef GK_EXPAND_VIOLATION_H
#define GK_EXPAND_VIOLATION_H

#include "mlir/IR/Types.h"

#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gk {

/// One element of an attribute or of a constant input.
using Literal = std::variant<double, std::string>;

/// The values that a profile allows: those that it lists, or else a range.
struct Limit {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::optional<std::vector<Literal>> allowed;

  bool admits(const Literal &value) const;
  bool admits(int64_t value) const { return admits(Literal(static_cast<double>(value))); }
};

/// One rule of a profile that a node would break.
struct Violation {
  enum Kind : uint8_t {
    /// The profile does not list `op`.
    Missing,
    /// A computed tensor has the element type `type`.
    Type,
    /// A computed tensor has the rank `values[0]`, outside `limit`.
    Rank,
    /// The input `subject` is not a constant.
    Computed,
    /// The attribute or input `subject` holds `values`, which `limit` does not admit.
    Limit,
    /// The format cannot say it, whatever the profile. `subject` says why.
    Unwritable
  };

  Kind kind = Missing;
  /// Names in the target's format, such as "Conv" and "kernel_shape".
  std::string op, subject;
  /// What `subject` is, in every format: "window", "strides", "dilations", "padding", "ceil",
  /// "groups", "axes", "steps" or "mode". Anything else has its own name.
  std::string role;
  std::vector<Literal> values;
  gk::Limit limit;
  mlir::Type type;

  /// Such as "'Conv' has kernel_shape 7, but the target takes at most 5".
  std::string describe() const;
};

} // namespace gk

#endif // GK_EXPAND_VIOLATION_H

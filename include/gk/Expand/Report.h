// What keeps a graph from being legal for a target, and what would cure that.

#ifndef GK_EXPAND_REPORT_H
#define GK_EXPAND_REPORT_H

#include "mlir/IR/Location.h"

#include <functional>
#include <string>
#include <vector>

namespace gk {

/// Each cure is a JSON merge patch (RFC 7386) for the profile, or is empty if there is none.
struct TargetReport {
  /// The ops of one name that stay illegal.
  struct Entry {
    std::string op;
    /// One for each such op.
    std::vector<mlir::Location> places;
    /// The limits that they break, each once.
    std::vector<std::string> limits;
    std::string cure;
  };

  std::string target;
  /// In the order of the graph.
  std::vector<Entry> illegal;
  /// For the whole graph. It may hold more than the entries' cures.
  std::string cure;

  /// As docs/partitions.md describes it.
  std::string toJson() const;
};

using OnReport = std::function<void(const TargetReport &)>;

} // namespace gk

#endif // GK_EXPAND_REPORT_H

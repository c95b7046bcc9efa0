// The checks of sizes that run before the kernels of a phase.

#ifndef GK_LIB_ANALYSIS_SIZECHECKS_H
#define GK_LIB_ANALYSIS_SIZECHECKS_H

#include "Symbols.h"

#include <set>

namespace gk {

struct SizeCheck {
  enum class Kind : uint8_t {
    Equal,        ///< sizes[0] == sizes[1]
    Broadcast,    ///< They are equal, or one is 1.
    BroadcastTo,  ///< They are equal, or the first is 1.
    AtMost,       ///< sizes[0] <= sizes[1]
    IndexInRange, ///< 0 <= sizes[0] < sizes[1], unless sizes[2] is 0.
    Countable,    ///< The product of all the sizes does not overflow.
  };
  Kind kind;
  Extents sizes;
  mlir::Operation *op;
  llvm::StringRef rule; ///< What is wrong when the check fails.
};

/// Keeps the first of equal checks.
class SizeChecks {
public:
  void add(SizeCheck check) {
    if (keys.insert(makeKey(llvm::to_underlying(check.kind), check.sizes)).second)
      checks.push_back(std::move(check));
  }
  llvm::ArrayRef<SizeCheck> getAll() const { return checks; }

private:
  std::vector<SizeCheck> checks;
  std::set<ExtentsKey> keys;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_SIZECHECKS_H

// Finds a small addition to a profile that makes some ops legal.

#ifndef GK_LIB_EXPAND_CURE_H
#define GK_LIB_EXPAND_CURE_H

#include "Options.h"
#include "gk/Expand/Registry.h"

#include <map>

namespace gk {

struct Cure {
  /// What the profile must allow, by its description.
  std::map<std::string, Violation> violations;
  /// The `max_error` that it must permit.
  std::optional<double> error;

  void add(const Cure &other);
  Profile applyTo(Profile profile, mlir::MLIRContext *context) const;
};

/// A wider limit counts as smaller than a new type, that as smaller than a new primitive, and that
/// as smaller than a new composite. The planner has confirmed the result for each op.
std::optional<Cure> findCure(llvm::ArrayRef<mlir::Operation *> ops,
                             const ExpanderRegistry &registry, const ExpandOptions &options);

/// With `cure`, the rewriting of `source` may take another way, and meet other obstacles. Adds what
/// those need, or gives nothing if it finds no end to them.
std::optional<Cure> completeCure(Cure cure, mlir::Operation *source,
                                 const ExpanderRegistry &registry, const ExpandOptions &options);

} // namespace gk

#endif // GK_LIB_EXPAND_CURE_H

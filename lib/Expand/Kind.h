// What makes two ops the same problem for the planner.

#ifndef GK_LIB_EXPAND_KIND_H
#define GK_LIB_EXPAND_KIND_H

#include "mlir/IR/Operation.h"

#include <compare>
#include <vector>

namespace gk {

/// Ops of one kind have the same legal forms: they agree in all that writers and expanders read.
struct Kind {
  /// The op's name, attributes and types, and where its operands come from.
  std::vector<intptr_t> outline;
  /// A hash of what is known of its elements.
  size_t facts = 0;

  auto operator<=>(const Kind &) const = default;
};

Kind getKind(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_KIND_H

// What makes two ops the same problem for the planner.

#ifndef GK_LIB_EXPAND_KIND_H
#define GK_LIB_EXPAND_KIND_H

#include "mlir/IR/Operation.h"

#include <vector>

namespace gk {

/// Ops of one kind have the same legal forms: they agree in all that writers and expanders read.
using Kind = std::vector<intptr_t>;

Kind getKind(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_KIND_H

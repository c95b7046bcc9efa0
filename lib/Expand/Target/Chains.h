// The chains of expanders that a search has tried, in words.

#ifndef GK_LIB_EXPAND_TARGET_CHAINS_H
#define GK_LIB_EXPAND_TARGET_CHAINS_H

#include "DeadEnd.h"

#include "mlir/IR/Diagnostics.h"

namespace gk {

/// One line: a mistake, or else where the first chain of expanders ends.
std::string describeCause(const DeadEnd &deadEnd);

/// Adds a note for the op, and for each expander that was tried.
void attachChains(mlir::InFlightDiagnostic &error, const DeadEnd &deadEnd);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_CHAINS_H

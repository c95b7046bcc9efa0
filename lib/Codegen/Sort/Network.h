// Sorts vectors of entries in registers.

#ifndef GK_LIB_CODEGEN_SORT_NETWORK_H
#define GK_LIB_CODEGEN_SORT_NETWORK_H

#include "Codegen/Emit/Vectors.h"

namespace gk {

/// Signed words, each a scalar or a vector. The first word in which two entries differ orders them.
using Entries = llvm::SmallVector<mlir::Value>;

mlir::Value comesBefore(Flow &code, const Entries &a, const Entries &b);

/// Leaves the lower half of all the lanes in `low` and the others in `high`, both in rising order.
void sortHalves(Flow &code, Entries &low, Entries &high);
/// The same, where each of the two is already in rising order.
void mergeHalves(Flow &code, Entries &low, Entries &high);

} // namespace gk

#endif // GK_LIB_CODEGEN_SORT_NETWORK_H

// Keeps a weight that is read in two layouts, such as a tied embedding, from being stored twice.

#ifndef GK_LIB_EXPAND_SHAREDWEIGHTS_H
#define GK_LIB_EXPAND_SHAREDWEIGHTS_H

#include "Judge.h"

namespace gk {

/// If `op` multiplies by the transpose of a large constant that has other readers, replaces it by a
/// product that reads the constant as it is stored, provided that the target has one.
void readWeightInPlace(mlir::Operation *op, const Judge &judge);

} // namespace gk

#endif // GK_LIB_EXPAND_SHAREDWEIGHTS_H

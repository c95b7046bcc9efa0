// Chooses the values that become constants.

#ifndef GK_LIB_TRANSFORMS_CONSTANTS_CHOICE_H
#define GK_LIB_TRANSFORMS_CONSTANTS_CHOICE_H

#include "Facts.h"

namespace gk {

/// For each value that the rest of the graph reads: that value, or where it should not be stored,
/// the last ones on the way to it that should. Producers come first.
llvm::SmallVector<mlir::Value> chooseConstants(const ConstantAnalysis &analysis, bool copyViews,
                                               llvm::function_ref<bool(mlir::Operation *)> stays);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_CONSTANTS_CHOICE_H

// Chooses the axes of an op's operands and result.

#ifndef GK_LIB_EXPAND_RECOGNIZE_LAYOUT_H
#define GK_LIB_EXPAND_RECOGNIZE_LAYOUT_H

#include "Binding.h"

namespace gk::recognition {

/// In the digits of the graph.
struct Layout {
  llvm::SmallVector<Index, 3> operands;
  Index result;
  /// The axes that the op reduces, counted from the end, if the example's do not hold.
  llvm::SmallVector<int64_t> axes;
};

/// The layouts that may make `graph` an op like the `example` of `pattern`, the best first.
llvm::SmallVector<Layout, 2> proposeLayouts(const Pattern &pattern, const Binding &example,
                                            const Binding &graph);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_LAYOUT_H

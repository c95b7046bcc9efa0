// What graph rules share.

#ifndef GK_LIB_TRANSFORMS_REWRITING_H
#define GK_LIB_TRANSFORMS_REWRITING_H

#include "Expand/Tidy.h"
#include "gk/Dialect/Builder.h"

#include "mlir/IR/PatternMatch.h"

namespace gk {

/// The op of that kind that gives `value`, or null if it is another or no rule may look through it.
template <typename Op>
Op findProducer(mlir::Value value) {
  auto op = value.getDefiningOp<Op>();
  return op && !isMarked(op) ? op : nullptr;
}

/// Replaces an op of one result by what `formula` builds. It fails, and changes nothing, if that is
/// a null tensor or has another type: the builder may know more sizes than the graph's types do.
mlir::LogicalResult replaceByFormula(mlir::PatternRewriter &rewriter, mlir::Operation *op,
                                     llvm::function_ref<Tensor(Builder &)> formula);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_REWRITING_H

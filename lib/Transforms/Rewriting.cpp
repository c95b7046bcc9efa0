// A formula is built apart from the graph, since a pattern that fails must change nothing.

#include "Rewriting.h"

using namespace mlir;

LogicalResult gk::replaceByFormula(PatternRewriter &rewriter, Operation *op,
                                   function_ref<Tensor(Builder &)> formula) {
  Block draft;
  OpBuilder ir(op->getContext());
  ir.setInsertionPointToEnd(&draft);
  Builder build(ir, op->getLoc(), op->getName().getStringRef());
  Tensor result = formula(build);
  if (!result || !build.getError().empty() || result.getType() != op->getResult(0).getType())
    return failure();
  rewriter.setInsertionPoint(op);
  for (Operation &built : llvm::make_early_inc_range(draft)) {
    built.remove();
    rewriter.insert(&built);
  }
  rewriter.replaceOp(op, result.getValue());
  return success();
}

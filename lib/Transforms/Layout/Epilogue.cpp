// The epilogue ends at the last op whose result is all that the rest of the graph reads.

#include "Epilogue.h"

#include "Expand/Tidy.h"
#include "gk/Dialect/Dialect.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gk;

static SmallVector<Operation *> findEpilogue(Operation *branch) {
  constexpr size_t maxOps = 64;
  SmallVector<Operation *> ops, readers = llvm::to_vector(branch->getUsers());
  size_t length = 0;
  auto isHere = [&](Operation *op) { return op->getBlock() == branch->getBlock(); };
  while (!readers.empty() && ops.size() < maxOps && llvm::all_of(readers, isHere)) {
    Operation *next = *llvm::min_element(readers, std::mem_fn(&Operation::isBeforeInBlock));
    if (!next->hasTrait<Elementwise>() || isMarked(next))
      break;
    ops.push_back(next);
    llvm::erase(readers, next);
    if (readers.empty())
      length = ops.size();
    llvm::append_range(readers, next->getUsers());
  }
  ops.truncate(length);
  return ops;
}

void gk::sinkEpilogue(scf::IfOp branch) {
  SmallVector<Operation *> ops = findEpilogue(branch);
  if (ops.empty())
    return;
  Value result = branch.getResult(0), last = ops.back()->getResult(0);
  branch->moveAfter(ops.back());
  for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()}) {
    IRMapping copies;
    copies.map(result, yield.getOperand(0));
    OpBuilder builder(yield);
    for (Operation *op : ops)
      builder.clone(*op, copies);
    yield->setOperand(0, copies.lookup(last));
  }
  result.setType(last.getType());
  last.replaceAllUsesWith(result);
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

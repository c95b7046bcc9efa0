// Each copy goes before its first user in the body.

#include "Sink.h"

#include "Analysis/ControlFlow.h"
#include "Dialect/Fallback.h"
#include "gk/Dialect/Ops.h"

using namespace mlir;
using namespace gk;

static bool isWorthSinking(Operation *op) {
  for (; op && !isForFallback(op) && !op->hasAttr(GkDialect::boundaryAttr);
       op = op->getOperand(0).getDefiningOp()) {
    if (op->hasTrait<trait::Source>() || isa<BroadcastToOp>(op))
      return true;
    if (!isView(op))
      break;
  }
  return false;
}

static void sinkOperands(Operation *user, DenseMap<Value, Value> &copies) {
  for (OpOperand &operand : user->getOpOperands()) {
    Operation *producer = operand.get().getDefiningOp();
    if (!producer || producer->getBlock() == user->getBlock() || !isWorthSinking(producer))
      continue;
    // Data is read from memory in any case.
    if (auto constant = dyn_cast<ConstantOp>(producer);
        constant && !isa<SplatElementsAttr>(constant.getValue()))
      continue;
    if (!copies.contains(operand.get())) {
      Operation *copy = OpBuilder(user).clone(*producer);
      copies[operand.get()] = copy->getResult(0);
      sinkOperands(copy, copies);
    }
    operand.set(copies.at(operand.get()));
  }
}

void gk::sinkFreeOps(Operation *function) {
  function->walk([](Block *block) {
    if (!isControlFlow(block->getParentOp()))
      return;
    DenseMap<Value, Value> copies;
    for (Operation &op : *block)
      if (mayBeInKernel(&op) || getHandover(&op))
        sinkOperands(&op, copies);
  });
}

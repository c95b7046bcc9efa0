// A trip of a loop should cost what it reads and writes, and not the tensors that those lie in.

#include "Bodies.h"

#include "Analysis/ControlFlow.h"
#include "Dialect/Fallback.h"
#include "gk/Dialect/Ops.h"

#include "llvm/ADT/SetVector.h"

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

/// Whether a kernel that computes `value` might read `tensor`.
static bool mayRead(Value value, Value tensor) {
  llvm::SetVector<Value> values;
  values.insert(value);
  for (size_t next = 0; next < values.size() && !values.contains(tensor); ++next)
    if (Operation *op = values[next].getDefiningOp();
        op && op->getBlock() == value.getParentBlock() && mayBeInKernel(op))
      values.insert_range(op->getOperands());
  return values.contains(tensor);
}

static void partUpdate(Operation *update) {
  Value tensor = update->getOperand(0);
  while (tensor.getDefiningOp() && isAlias(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  for (Value operand : update->getOperands().drop_front())
    if (Operation *producer = operand.getDefiningOp();
        producer && mayBeInKernel(producer) && mayRead(operand, tensor))
      producer->setAttr(GkDialect::boundaryAttr, UnitAttr::get(update->getContext()));
}

void gk::prepareBodies(Operation *function) {
  function->walk([](Block *block) {
    if (!isControlFlow(block->getParentOp()))
      return;
    DenseMap<Value, Value> copies;
    for (Operation &op : *block) {
      if (mayBeInKernel(&op) || getHandover(&op))
        sinkOperands(&op, copies);
      if (isUpdate(&op))
        partUpdate(&op);
    }
  });
}

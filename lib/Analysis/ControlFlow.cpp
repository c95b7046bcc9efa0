// A loop's results are handed over as block arguments, so each handover has one list of targets.

#include "ControlFlow.h"

#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace gk;

bool gk::isLoop(Operation *op) { return isa<scf::ForOp, scf::WhileOp>(op); }

bool gk::isControlFlow(Operation *op) { return isLoop(op) || isa<scf::IfOp>(op); }

std::optional<Handover> gk::getHandover(Operation *op) {
  bool isTerminator = isa<scf::YieldOp, scf::ConditionOp>(op);
  Operation *owner = isTerminator ? op->getParentOp() : op;
  ValueRange targets;
  if (isa<scf::ForOp>(owner) || isa<scf::ConditionOp>(op))
    targets = getResultArguments(owner);
  else if (auto loop = dyn_cast<scf::WhileOp>(owner))
    targets = loop.getBeforeArguments();
  else if (isTerminator && isa<scf::IfOp>(owner))
    targets = owner->getResults();
  else
    return std::nullopt;
  return Handover{op->getOpOperands().take_back(targets.size()), targets};
}

ValueRange gk::getResultArguments(Operation *loop) {
  return loop->getRegions().back().getArguments().take_back(loop->getNumResults());
}

bool gk::isUpdate(Operation *op) {
  auto concat = dyn_cast<ConcatOp>(op);
  return isa<ScatterOp>(op) ||
         (concat && concat.getAxis() == 0 && tensorType(op->getOperand(0)).isDynamicDim(0));
}

void gk::forEachDynamicAxis(Value value, function_ref<void(int64_t)> visit) {
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    for (int64_t axis = 0; axis < type.getRank(); ++axis)
      if (type.isDynamicDim(axis))
        visit(axis);
}

// Walks from users to producers, without recursion, since a graph may be one long chain.

#include "FlowOrder.h"

#include "ControlFlow.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Transforms/RegionUtils.h"

#include <map>

using namespace mlir;
using namespace gk;

Value gk::lookThroughKernels(Value value) {
  while (true) {
    auto argument = dyn_cast<BlockArgument>(value);
    auto kernel = dyn_cast_or_null<KernelOp>(argument ? argument.getOwner()->getParentOp()
                                                      : value.getDefiningOp());
    if (!kernel)
      return value;
    value = argument ? kernel.getOperand(argument.getArgNumber())
                     : kernel.getBody()->back().getOperand(cast<OpResult>(value).getResultNumber());
  }
}

namespace {

/// Tells the copies of an op that fusion may copy.
class Copies {
public:
  Operation *findOriginal(Operation *op) {
    if (!(isView(op) || op->hasTrait<trait::Source>()) || op->hasTrait<OpTrait::ConstantLike>())
      return nullptr;
    std::vector<const void *> key{op->getName().getAsOpaquePointer(),
                                  op->getAttrDictionary().getAsOpaquePointer(),
                                  op->getResult(0).getType().getAsOpaquePointer()};
    for (Value operand : op->getOperands()) {
      auto tensor = dyn_cast<RankedTensorType>(operand.getType());
      Value source = lookThroughKernels(operand);
      // The sizes are all that matters here.
      key.push_back(tensor && tensor.hasStaticShape()
                        ? tensor.getAsOpaquePointer()
                        : originals.lookup_or(source, source).getAsOpaquePointer());
    }
    auto [first, isNew] = firsts.try_emplace(std::move(key), op);
    originals[op->getResult(0)] = first->second->getResult(0);
    return isNew ? nullptr : first->second;
  }

private:
  std::map<std::vector<const void *>, Operation *> firsts;
  DenseMap<Value, Value> originals;
};

} // namespace

std::vector<FlowStep> gk::findCopies(ArrayRef<Operation *> ops) {
  Copies copies;
  std::vector<FlowStep> steps;
  for (Operation *op : ops)
    steps.push_back({op, copies.findOriginal(op)});
  return steps;
}

std::vector<Operation *> gk::sortByFlow(ArrayRef<Operation *> ops) {
  std::vector<Operation *> sorted;
  DenseSet<Operation *> unseen(llvm::from_range, ops);
  struct Visit {
    Operation *op;
    bool hasOperands = false;
  };
  SmallVector<Visit> stack;
  for (bool takesTerminators : {false, true})
    for (Operation *op : llvm::reverse(ops))
      if ((op->hasTrait<OpTrait::IsTerminator>() && !getHandover(op)) == takesTerminators)
        stack.push_back({op});

  while (!stack.empty()) {
    auto [op, hasOperands] = stack.pop_back_val();
    if (hasOperands) {
      sorted.push_back(op);
    } else if (unseen.erase(op)) {
      stack.push_back({op, /*hasOperands=*/true});
      llvm::SetVector<Value> reads(op->operand_begin(), op->operand_end());
      if (isControlFlow(op)) {
        for (Region &region : op->getRegions())
          for (Block &block : region)
            stack.push_back({&block.back()});
      } else {
        getUsedValuesDefinedAbove(op->getRegions(), reads);
      }
      for (Value value : llvm::reverse(reads))
        if (Operation *producer = lookThroughKernels(value).getDefiningOp())
          stack.push_back({producer});
    }
  }
  return sorted;
}

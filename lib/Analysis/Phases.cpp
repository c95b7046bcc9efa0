// One walk over each block, from producers to users.

#include "Phases.h"

#include "ControlFlow.h"
#include "FlowOrder.h"
#include "GivenNumbers.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gk;

bool gk::givesLateSize(Operation *op) {
  if (auto read = dyn_cast<ReadSizeOp>(op))
    return !findGivenNumbers(read);
  return isControlFlow(op) && llvm::any_of(op->getResultTypes(), [](Type type) {
           auto tensor = dyn_cast<RankedTensorType>(type);
           return !tensor || !tensor.hasStaticShape();
         });
}

Phases::Phases(Operation *function) {
  const Phase *previous = nullptr;
  for (Block &block : function->getRegion(0)) {
    divide(block, previous);
    previous = in(&function->getRegion(0).front()).back();
  }
}

const Phase &Phases::of(Value value) const { return *ofValues.at(value); }

std::vector<Operation *> Phases::sort(Block &block) const {
  std::vector<std::vector<Operation *>> byPhase(in(&block).size());
  for (Operation &op : block)
    byPhase[of(&op).depth - in(&block).front()->depth].push_back(&op);
  std::vector<Operation *> ops;
  for (const std::vector<Operation *> &phase : byPhase)
    llvm::append_range(ops, phase);
  return ops;
}

const Phase *Phases::findLast(ValueRange values, Block *block) const {
  const Phase *last = in(block).front();
  for (Value value : values)
    if (const Phase *phase = ofValues.lookup(value);
        phase && phase->block == block && phase->depth > last->depth)
      last = phase;
  return last;
}

void Phases::divide(Block &block, const Phase *previous) {
  Phase &first =
      all.emplace_back(Phase{&block, previous, previous ? previous->depth + 1 : 0, !previous});
  ofBlocks[&block] = {&first};
  for (Value argument : block.getArguments())
    ofValues[argument] = &first;
  for (Operation &op : block)
    place(&op);
}

void Phases::place(Operation *op) {
  Block *block = op->getBlock();
  auto kernel = dyn_cast<KernelOp>(op);
  llvm::SetVector<Value> reads(op->operand_begin(), op->operand_end());
  if (!kernel)
    getUsedValuesDefinedAbove(op->getRegions(), reads);
  const Phase *phase = op->hasTrait<OpTrait::IsTerminator>() ? in(block).back()
                                                             : findLast(reads.getArrayRef(), block);
  ofOps[op] = phase;

  if (kernel) {
    // A view that fusion has copied into a later kernel still has its checks where they were.
    for (auto [argument, operand] : llvm::zip(kernel.getBody()->getArguments(), op->getOperands()))
      ofValues.try_emplace(argument, findLast(operand, block));
    for (Operation &inner : *kernel.getBody()) {
      const Phase *own = ofOps[&inner] = findLast(inner.getOperands(), block);
      for (Value result : inner.getResults())
        ofValues[result] = own;
    }
  } else {
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        divide(inner, phase);
  }

  if (givesLateSize(op)) {
    SmallVector<Phase *, 1> &phases = ofBlocks[block];
    if (phase == phases.back())
      phases.push_back(&all.emplace_back(Phase{block, phase, phase->depth + 1, phase->alwaysRuns}));
    Phase *next = phases[phase->depth + 1 - phases.front()->depth];
    next->opener = op;
    phase = next;
  }
  for (Value result : op->getResults())
    ofValues[result] = phase;
}

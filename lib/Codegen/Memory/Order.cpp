// An op's position is the number of kernels, branches and loops before it.

#include "Order.h"

#include "Analysis/ControlFlow.h"
#include "Analysis/Phases.h"

using namespace mlir;
using namespace gk;

static void hoistChecks(Block &block) {
  if (block.getOps<CheckIndexOp>().empty())
    return;
  struct Positions {
    size_t earliest = 0, present, wanted;
  };
  DenseMap<Operation *, Positions> positions;
  SmallVector<Operation *> kernels;
  for (Operation &op : block) {
    Positions own{.present = kernels.size(), .wanted = kernels.size()};
    for (Value operand : op.getOperands())
      if (Operation *producer = operand.getDefiningOp())
        own.earliest = std::max(own.earliest, positions.lookup(producer).earliest);
    if (isa<KernelOp>(op) || isControlFlow(&op)) {
      kernels.push_back(&op);
      own.earliest = kernels.size(); // For its users: it stays where it is.
    }
    positions[&op] = own;
  }
  for (Operation &op : llvm::reverse(block)) {
    Positions &own = positions[&op];
    if (isa<CheckIndexOp>(op))
      own.wanted = own.earliest;
    for (Operation *user : op.getUsers())
      own.wanted = std::min(own.wanted, positions.at(block.findAncestorOpInBlock(*user)).wanted);
  }
  for (Operation &op : llvm::make_early_inc_range(block))
    if (Positions own = positions[&op]; own.wanted < own.present)
      op.moveBefore(kernels[own.wanted]);
}

/// An update can work in place only after every other reader of its tensor.
static void delayUpdates(Block &block) {
  auto kernels = llvm::to_vector(block.getOps<KernelOp>());
  for (KernelOp kernel : llvm::reverse(kernels)) {
    if (llvm::none_of(llvm::make_pointer_range(*kernel.getBody()), isUpdate))
      continue;
    Operation *firstUser = &block.back();
    for (Operation *user : kernel->getUsers())
      if (Operation *outer = block.findAncestorOpInBlock(*user); outer->isBeforeInBlock(firstUser))
        firstUser = outer;
    kernel->moveBefore(firstUser);
  }
}

void gk::orderOps(Operation *function) {
  Phases phases(function);
  function->walk([&](Block *block) {
    if (isa<KernelOp>(block->getParentOp()))
      return;
    if (isControlFlow(block->getParentOp()))
      delayUpdates(*block);
    hoistChecks(*block);
    for (Operation *op : phases.sort(*block))
      op->moveBefore(block, block->end());
  });
}

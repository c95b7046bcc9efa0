// An op's position is the number of kernels before it.

#include "HoistChecks.h"

#include "gk/Dialect/Ops.h"

using namespace mlir;
using namespace gk;

void gk::hoistChecks(Block &block) {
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
        own.earliest = std::max(own.earliest, positions[producer].earliest);
    if (isa<KernelOp>(op)) {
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
      own.wanted = std::min(own.wanted, positions[user].wanted);
  }
  for (Operation &op : llvm::make_early_inc_range(block))
    if (Positions own = positions[&op]; own.wanted < own.present)
      op.moveBefore(kernels[own.wanted]);
}

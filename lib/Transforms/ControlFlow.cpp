// A carried value feeds itself, so having a user does not make it needed. The search starts from
// what is.

#include "ControlFlow.h"

#include "Analysis/ControlFlow.h"
#include "gk/Dialect/Attributes.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

bool gk::inlineDecidedBranches(Operation *root) {
  bool hasChanged = false;
  root->walk([&](scf::IfOp branch) {
    APInt condition;
    if (!matchPattern(branch.getCondition(), m_ConstantInt(&condition)))
      return;
    if (Block *side = condition.isZero() ? branch.elseBlock() : branch.thenBlock()) {
      branch->replaceAllUsesWith(side->back().getOperands());
      side->back().erase();
      branch->getBlock()->getOperations().splice(branch->getIterator(), side->getOperations());
    }
    branch.erase();
    hasChanged = true;
  });
  return hasChanged;
}

namespace {

class Needs {
public:
  explicit Needs(Operation *root) {
    root->walk([&](Operation *op) {
      if (std::optional<Handover> handover = getHandover(op))
        for (auto [source, target] : llvm::zip_equal(handover->sources, handover->targets))
          sources[target].push_back(source.get());
    });
    root->walk([&](Operation *op) {
      bool isOurs = isa_and_present<GkDialect, arith::ArithDialect>(op->getDialect()) ||
                    isControlFlow(op) || getHandover(op);
      if (isOurs && !op->hasAttr(BuffersAttr::key))
        return;
      need(op);
      values.insert_range(op->getResults());
      for (Region &region : op->getRegions())
        if (!region.empty())
          values.insert_range(region.getArguments());
    });
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (size_t next = 0; next < values.size(); ++next)
      follow(values[next]);
  }

  bool has(Operation *op) const { return ops.contains(op); }
  llvm::BitVector findUnneeded(ValueRange list, size_t offset = 0) const {
    llvm::BitVector unneeded(offset + list.size());
    for (auto [number, value] : llvm::enumerate(list))
      unneeded[offset + number] = !values.contains(value);
    return unneeded;
  }

private:
  /// It runs, so it needs its operands, but for those that it only hands over.
  void need(Operation *op) {
    if (!op || !ops.insert(op).second)
      return;
    std::optional<Handover> handover = getHandover(op);
    values.insert_range(op->getOperands().drop_back(handover ? handover->sources.size() : 0));
    need(op->getParentOp());
    if (isControlFlow(op))
      for (Region &region : op->getRegions())
        for (Block &block : region)
          need(&block.back());
  }

  void follow(Value value) {
    values.insert_range(sources.lookup(value));
    auto result = dyn_cast<OpResult>(value);
    if (!result)
      return;
    need(result.getOwner());
    if (isLoop(result.getOwner()))
      values.insert(getResultArguments(result.getOwner())[result.getResultNumber()]);
  }

  DenseMap<Value, SmallVector<Value, 2>> sources;
  llvm::SetVector<Value> values;
  DenseSet<Operation *> ops;
};

} // namespace

/// Replaces `op` by one without these results, which have no users.
static void dropResults(Operation *op, const llvm::BitVector &dropped) {
  SmallVector<Value> kept;
  for (OpResult result : op->getResults())
    if (!dropped[result.getResultNumber()])
      kept.push_back(result);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), ValueRange(kept).getTypes(),
                       op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *smaller = OpBuilder(op).create(state);
  for (auto [old, result] : llvm::zip_equal(kept, smaller->getResults()))
    old.replaceAllUsesWith(result);
  op->erase();
}

void gk::dropUnreadControlFlow(Operation *root) {
  auto stop = [](Operation *op) { return WalkResult(failure(isControlFlow(op))); };
  if (!root->walk(stop).wasInterrupted())
    return;
  Needs needs(root);
  SmallVector<Operation *> unneeded, remaining;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!needs.has(op)) {
      unneeded.push_back(op);
      return WalkResult::skip();
    }
    if (std::optional<Handover> handover = getHandover(op))
      op->eraseOperands(
          needs.findUnneeded(handover->targets, op->getNumOperands() - handover->targets.size()));
    if (isControlFlow(op))
      remaining.push_back(op);
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  for (Operation *op : unneeded)
    op->dropAllReferences();
  for (Operation *op : unneeded)
    op->erase();

  // All is looked up first, since the results that stay become new values.
  auto results = llvm::map_to_vector(remaining, [&](Operation *op) {
    return needs.findUnneeded(isLoop(op) ? getResultArguments(op) : op->getResults());
  });
  for (Operation *loop : llvm::make_filter_range(remaining, isLoop))
    for (Region &region : loop->getRegions()) {
      size_t counters = isa<scf::ForOp>(loop) ? 1 : 0;
      region.front().eraseArguments(
          needs.findUnneeded(region.getArguments().drop_front(counters), counters));
    }
  for (auto [op, dropped] : llvm::zip_equal(remaining, results))
    if (dropped.any())
      dropResults(op, dropped);
}

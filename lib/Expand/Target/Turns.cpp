// Gives each op the earliest turn of its side, and then a later one if less data crosses that way.

#include "Turns.h"

#include "Dialect/Fallback.h"
#include "gk/Dialect/Ops.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gk;

SmallVector<Value> gk::listReads(Operation *op) {
  SetVector<Value> reads(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), reads);
  return reads.takeVector();
}

static bool holdsTensor(Value value) { return isa<TensorType>(value.getType()); }

static bool isReturned(Operation *op) {
  return llvm::is_contained(op->getUsers(), &op->getBlock()->back());
}

/// A dynamic size counts as 1, which is fair among tensors that share it.
static double estimateBytes(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  if (!tensor)
    return 0;
  Type element = tensor.getElementType();
  double bytes = element.isIntOrFloat() ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8) : 8;
  for (int64_t size : tensor.getShape())
    bytes *= ShapedType::isDynamic(size) ? 1 : static_cast<double>(size);
  return bytes;
}

namespace {

class TurnPlanner {
public:
  TurnPlanner(Block &block, DenseSet<Operation *> copied)
      : block(block), copied(std::move(copied)) {}

  Turns plan() {
    for (Operation &op : block.without_terminator())
      chooseSide(&op);
    for (Operation &op : llvm::reverse(block.without_terminator()))
      leaveIdleReshapeToHost(&op);
    for (Operation &op : block.without_terminator())
      placeEarly(&op);
    for (Operation &op : llvm::reverse(block.without_terminator()))
      postpone(&op);

    Turns result;
    for (Operation &op : block.without_terminator()) {
      if (copied.contains(&op))
        continue;
      result.ops.resize(std::max(result.ops.size(), turns[&op] + 1));
      result.ops[turns[&op]].push_back(&op);
    }
    result.ops.resize(result.ops.size() | 1);
    result.ops.back().push_back(&block.back());
    result.copied = std::move(copied);
    return result;
  }

private:
  bool isCopied(Value value) const { return copied.contains(value.getDefiningOp()); }

  void chooseSide(Operation *op) {
    SmallVector<Value> reads = listReads(op);
    bool needsHost = op->walk([](Operation *inner) {
                         return isForFallback(inner) || isa<CallOpInterface>(inner)
                                    ? WalkResult::interrupt()
                                    : WalkResult::advance();
                       }).wasInterrupted();
    // Only tensors cross, so a number that only the host has, such as a loop's index, stays there.
    needsHost |=
        llvm::any_of(reads, [&](Value read) { return !holdsTensor(read) && !isCopied(read); });
    bool givesNumber = !llvm::all_of(op->getResults(), holdsTensor);
    // An unused check of sizes has no reader to copy it.
    if (needsHost || (givesNumber && (op->getNumRegions() > 0 || op->use_empty())))
      return;
    // A weight's dequantising is copied too, since the target must see that it has a constant.
    auto isFixed = [&](Value value) {
      return fixed.contains(value.getDefiningOp()) ||
             (isCopied(value) && matchPattern(value, m_Constant()));
    };
    if (op->getNumResults() > 0 && isMemoryEffectFree(op) && llvm::all_of(reads, isFixed))
      fixed.insert(op);
    if (fixed.contains(op) || givesNumber || (isa<BroadcastToOp>(op) && !isReturned(op)))
      copied.insert(op);
    else
      onTarget.insert(op);
  }

  /// Between ops of the host it would cost a turn, and move no data.
  void leaveIdleReshapeToHost(Operation *op) {
    if (!isa<ReshapeOp>(op) || onTarget.contains(op->getOperand(0).getDefiningOp()))
      return;
    bool isFromHost = !isa<BlockArgument>(op->getOperand(0)) && !isCopied(op->getOperand(0));
    if (llvm::any_of(op->getUsers(), [&](Operation *user) {
          user = block.findAncestorOpInBlock(*user);
          return user == &block.back() ? isFromHost
                                       : !onTarget.contains(user) && !copied.contains(user);
        }))
      onTarget.erase(op);
  }

  void placeEarly(Operation *op) {
    size_t turn = 0;
    for (Value read : listReads(op))
      turn = std::max(turn, turns.lookup(read.getDefiningOp()));
    // The effects of other dialects' ops keep their order.
    bool isOrdered = !isa_and_present<GkDialect>(op->getDialect()) && op->getNumRegions() == 0 &&
                     !copied.contains(op) && !isMemoryEffectFree(op);
    if (isOrdered)
      turn = std::max(turn, lastEffect);
    if (!copied.contains(op) && (turn % 2 == 1) != onTarget.contains(op))
      ++turn;
    turns[op] = turn;
    if (isOrdered)
      lastEffect = turn;
  }

  /// Each user has its final turn. A copied op's becomes that of its first reader.
  void postpone(Operation *op) {
    if (op->use_empty() || isReturned(op))
      return;
    size_t needed = std::numeric_limits<size_t>::max();
    for (Operation *user : op->getUsers())
      needed = std::min(needed, turns[block.findAncestorOpInBlock(*user)]);
    double growth = 0;
    for (Value result : op->getResults())
      growth += estimateBytes(result);
    for (Value read : listReads(op))
      if (read.getDefiningOp() && !isCopied(read))
        growth -= estimateBytes(read);
    if (copied.contains(op) ||
        (onTarget.contains(op) && growth >= 0 && needed % 2 == 1 && isMemoryEffectFree(op)))
      turns[op] = needed;
  }

  Block &block;
  /// `fixed` ops depend on no argument. An op in none of these is the host's.
  DenseSet<Operation *> copied, fixed, onTarget;
  DenseMap<Operation *, size_t> turns;
  size_t lastEffect = 0;
};

} // namespace

Turns gk::planTurns(Block &block, DenseSet<Operation *> copied) {
  return TurnPlanner(block, std::move(copied)).plan();
}

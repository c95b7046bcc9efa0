// A failed check leaves the function from within a body, which no op of scf can do.

#include "BlockCode.h"

#include "Analysis/ControlFlow.h"
#include "gk/Runtime/ABI.h"

using namespace mlir;
using namespace gk;

void BlockCode::emitEventOf(Operation *op) {
  const std::vector<Event> &events = graph.buffers.events;
  if (next < events.size() && events[next].op == op)
    emitEvent(events[next++]);
}

void BlockCode::emitBlock(Block &block) {
  ArrayRef<Phase *> phases = graph.sizes.phases.in(&block);
  checkLateSizes(*phases.consume_front());
  for (Operation &op : block.without_terminator()) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      emitIf(branch);
    else if (auto counted = dyn_cast<scf::ForOp>(op))
      emitFor(counted);
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      emitWhile(loop);
    emitEventOf(&op);
    if (!phases.empty() && phases.front()->opener == &op)
      checkLateSizes(*phases.consume_front());
  }
}

BlockCode::Values BlockCode::handOver(Operation *op) {
  emitEventOf(op);
  Values values;
  MutableArrayRef<OpOperand> sources = getHandover(op)->sources;
  for (OpOperand &source : sources) {
    if (!isa<RankedTensorType>(source.get().getType()))
      values.push_back(getScalar(source.get()));
    forEachDynamicAxis(source.get(), [&](int64_t axis) {
      values.push_back(get(evaluate(graph.sizes.at(op).getShape(source.get())[axis])));
    });
  }
  return values;
}

void BlockCode::receive(ValueRange targets, ValueRange values) {
  auto value = values.begin();
  for (Value target : targets) {
    if (!isa<RankedTensorType>(target.getType()))
      define(target, *value++);
    forEachDynamicAxis(target, [&](int64_t axis) { define(target, axis, *value++); });
  }
}

BlockCode::Values BlockCode::emitBody(Block &block, ValueRange values) {
  Values handed;
  inBranch([&] {
    receive(block.getArguments(), values);
    emitBlock(block);
    handed = handOver(block.getTerminator());
    if (auto test = dyn_cast<scf::ConditionOp>(block.getTerminator()))
      handed.push_back(getScalar(test.getCondition()));
  });
  return handed;
}

Block *BlockCode::addBlock(ValueRange like) {
  auto *block = new Block;
  block->insertAfter(builder.getBlock());
  for (Type type : like.getTypes())
    block->addArgument(type, loc);
  return block;
}

Block *BlockCode::enterLoop(ValueRange values) {
  Block *head = addBlock(values);
  emit<LLVM::BrOp>(values, head);
  builder.setInsertionPointToStart(head);
  return head;
}

Block *BlockCode::fork(Value condition) {
  Block *otherwise = addBlock(), *then = addBlock();
  emit<LLVM::CondBrOp>(condition, then, otherwise);
  builder.setInsertionPointToStart(then);
  return otherwise;
}

void BlockCode::emitIf(scf::IfOp op) {
  Block *otherwise = fork(getScalar(op.getCondition()));
  Values values = emitBody(*op.thenBlock(), {});
  Block *join = addBlock(values);
  join->moveBefore(otherwise->getParent(), std::next(otherwise->getIterator()));
  emit<LLVM::BrOp>(values, join);
  builder.setInsertionPointToStart(otherwise);
  emit<LLVM::BrOp>(op.elseBlock() ? emitBody(*op.elseBlock(), {}) : Values(), join);
  builder.setInsertionPointToStart(join);
  receive(op.getResults(), join->getArguments());
}

void BlockCode::emitFor(scf::ForOp op) {
  bool isUnsigned = op.getUnsignedCmp();
  Predicate isBelow = isUnsigned ? Predicate::ult : Predicate::slt;
  Value end = getScalar(op.getUpperBound()), step = getScalar(op.getStep());
  Value zero = emit<LLVM::ConstantOp>(step.getType(), 0);
  Value isPositive = emit<LLVM::ICmpOp>(isBelow, zero, step);
  require(isPositive, GK_SIZE_ERROR, op, "a step is below the least allowed", 1,
          {*this, step.getType() == i64 ? step : emit<LLVM::SExtOp>(i64, step)});

  Values values{getScalar(op.getLowerBound())};
  values.append(handOver(op));
  Block *head = enterLoop(values);
  Value position = head->getArgument(0);
  Block *exit = fork(emit<LLVM::ICmpOp>(isBelow, position, end));
  Values handed = emitBody(*op.getBody(), head->getArguments());
  // A position that wrapped would never reach the end.
  handed.insert(handed.begin(), isUnsigned ? Value(emit<LLVM::UAddSat>(position, step))
                                           : emit<LLVM::SAddSat>(position, step));
  emit<LLVM::BrOp>(handed, head);
  builder.setInsertionPointToStart(exit);
  receive(op.getResults(), head->getArguments().drop_front());
}

void BlockCode::emitWhile(scf::WhileOp op) {
  Block *head = enterLoop(handOver(op));
  Values values = emitBody(*op.getBeforeBody(), head->getArguments());
  Block *exit = fork(values.pop_back_val());
  emit<LLVM::BrOp>(emitBody(*op.getAfterBody(), values), head);
  builder.setInsertionPointToStart(exit);
  receive(op.getResults(), values);
}

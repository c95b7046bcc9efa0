// The loops of a sweep are: blocks of the reduced axes, the batch, and the points of a block.
// Each block starts from fresh accumulators, which keeps sums accurate and streams few.

#include "Batch.h"

#include "KeptValues.h"

#include "Codegen/Emit/BlockSums.h"
#include "Codegen/Emit/Prefetch.h"
#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Accumulators.h"
#include "Schedule/Tuning.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

void Batch::emit() {
  for (const Sweep &sweep : step.sweeps) {
    reductions.clear();
    for (NodeId id : sweep.reductions) {
      const Node &node = nest.nodes[id];
      Type type = getAccumulatorType(nest, node);
      Combiner combiner = node.combiner;
      if (node.element.isInteger(1))
        combiner =
            combiner == Combiner::Sum || combiner == Combiner::Max ? Combiner::Max : Combiner::Min;
      reductions.push_back({id, type, combiner, code.allocate(type, batchSize * countPartials())});
    }
    emitSweep(sweep);
    if (!concludesInRegisters())
      conclude(sweep);
  }
}

std::optional<Memory> Batch::borrowOutput(Type element) {
  for (const Store &store : step.sweeps.back().stores)
    if (canKeepIn(store, element, step, plan) && borrowed.insert(store.buffer).second)
      return Memory{code.getBuffer(store.buffer), element, store.index};
  return std::nullopt;
}

std::optional<Memory> Batch::allocateRows(Type element) {
  Index index = Index::zero(box.size());
  int64_t count = 1;
  SmallVector<AxisId> order = listAxes(nest.getReducedAxes());
  order.insert(step.form == Form::Rows ? order.begin() : order.end(), step.batchAxis);
  for (AxisId axis : llvm::reverse(order)) {
    if (box[axis].most > maxKeptBytes / count)
      return std::nullopt;
    index.strides[axis] = count;
    count *= std::max<int64_t>(box[axis].most, 1);
    if (axis == step.loop.axis)
      count = roundUp(count, std::min(step.widths.native, roundUpToPowerOfTwo(count)));
  }
  if (keptBytes + count * getElementBytes(element) > maxKeptBytes)
    return std::nullopt;
  keptBytes += count * getElementBytes(element);
  return Memory::forBox(code, code.allocate(element, count), element, index, box);
}

std::optional<Memory> Batch::findRoom(Type element) {
  if (scratchPoints != 0)
    return Memory::forBox(code, code.allocate(element, scratchPoints), element,
                          getPaddedIndex(step, code.sizes), box);
  const Interval &row = box[step.loop.axis];
  bool needsPadding = row.most < leastUnpaddedRow && row.getRemainder(step.widths.native) != 0;
  std::optional<Memory> room = needsPadding ? allocateRows(element) : borrowOutput(element);
  if (room)
    return room;
  return needsPadding ? borrowOutput(element) : allocateRows(element);
}

Tiling Batch::cutIntoBlocks() const {
  const VectorLoop &loop = step.loop;
  AxisSet reduced = nest.getReducedAxes(), outer = reduced & (axisBit(step.batchAxis) - 1);
  Tiling blocks(box);
  if (reductions.empty() && !outer)
    return blocks;
  int64_t terms = step.countBlockPoints(usualAxis ? step.shortTerms : step.block);
  SmallVector<int64_t> sizes = chooseBlocks(nest, reduced, terms);
  // Across a wide batch, each position outside it is a stream of its own for the prefetcher. Twice
  // as many may be one block, if they are all there is.
  if (step.form == Form::Rows || box[step.batchAxis].most > loop.step)
    for (int64_t room = box[getInnermost(reduced)].most <= 2 * step.streams ? 2 * step.streams
                                                                            : step.streams;
         AxisId axis : llvm::to_vector(llvm::reverse(listAxes(outer)))) {
      sizes[axis] = std::min(sizes[axis], room);
      room /= sizes[axis];
    }
  return blocks.cut(sizes);
}

VectorLoop Batch::getLoop(const Sweep &sweep) const {
  // A second visit would take the result for the value that was kept in its place.
  bool overwritesKept = isLast(sweep) && !borrowed.empty();
  // Unusual rows are mostly too short to reach back, or too long to gain by it.
  VectorLoop loop = protectInputs(step.loop, plan);
  loop.mayRepeat &= !overwritesKept && !isUnusual();
  return loop;
}

void Batch::emitSweep(const Sweep &sweep) {
  writes.clear();
  for (const Store &store : sweep.stores)
    writes.push_back(
        {store.value,
         {code.getBuffer(store.buffer), plan.buffers[store.buffer].element, store.index}});
  HeldNodes kept;
  for (NodeId node : sweep.worthKeeping) {
    auto *stored =
        llvm::find_if(writes, [&](const Point::Write &write) { return write.first == node; });
    if (stored != writes.end())
      kept[node] = stored->second;
    else if (std::optional<Memory> room = findRoom(nest.nodes[node].element))
      writes.push_back({node, kept[node] = *room});
  }

  Tiling blocks = cutIntoBlocks();
  bool isOnlyBlock = blocks.countBlocks().is(1);
  SmallVector<BlockSums> sums;
  for (const Reduction &reduction : reductions) {
    int64_t count = batchSize * countPartials(), lanes = std::min(count & -count, step.widths.wide);
    Int used = step.form == Form::Rows ? count : box[step.batchAxis].count;
    code.loop(isOnlyBlock ? 0 : used, lanes, [&](const Int &at) {
      code.store(getIdentity(reduction, lanes), code.advance(reduction.totals, reduction.type, at));
    });
    if (reduction.combiner == Combiner::Sum && reduction.type.isFloat())
      sums.push_back({reduction.totals, reduction.type, {0, 1}, count, used, lanes});
  }
  auto emitBlock = [&](const Box &block, bool prefetches) {
    Point corner(code, nest, plan, block, held);
    corner.usualAxis = usualAxis;
    auto body = [&](Point &point) { accumulateBlock(point, sweep, isOnlyBlock, prefetches); };
    if (step.form == Form::Rows)
      corner.forEach(axisBit(step.batchAxis), body);
    else if (step.form == Form::Columns)
      corner.forEachVector(getLoop(sweep), body);
    else
      body(corner);
  };
  // Only the first sweep waits for its inputs, and only the last for its outputs.
  bool hasStreams =
      step.prefetching.fromPoints != SizeRange::infinity && (isFirst(sweep) || isLast(sweep));
  sumBlocks(code, blocks, sums, [&](const Box &block) {
    // Unusual rows are too rare for a second version.
    if (hasStreams && !isUnusual())
      withAndWithoutPrefetches(code, nest, step.prefetching,
                               [&](bool prefetches) { emitBlock(block, prefetches); });
    else
      emitBlock(block, hasStreams);
  });
  held.insert(kept.begin(), kept.end());
}

void Batch::accumulateBlock(Point &start, const Sweep &sweep, bool isOnlyBlock, bool prefetches) {
  VectorLoop loop = getLoop(sweep);
  bool isColumns = step.form == Form::Columns;
  int64_t lanes = isColumns ? start.lanes.count() : loop.countLanes();
  for (const Reduction &reduction : reductions)
    code.carried.push_back(getIdentity(reduction, lanes));
  auto body = [&](Point &point) {
    for (auto [number, reduction] : llvm::enumerate(reductions)) {
      Value accumulator = code.carried[number];
      accumulate(point, reduction, accumulator);
      code.carried[number] = accumulator;
    }
    point.write(writes);
    if (prefetches)
      prefetchStreams(point, step.prefetching, isFirst(sweep), isLast(sweep));
    prefetchNextBatch(point, sweep);
  };
  if (isColumns)
    start.forEach(nest.getReducedAxes(), body);
  else
    start.forEachVector(nest.getReducedAxes(), loop, body);

  SmallVector<Value> accumulators = std::exchange(code.carried, {});
  if (concludesInRegisters()) {
    for (auto [reduction, total] : llvm::zip_equal(reductions, accumulators))
      start.define(reduction.node,
                   code.math.convert(total, reduction.type, nest.nodes[reduction.node].element));
    return start.write(start.getWrites(sweep.keptStores));
  }
  for (auto [reduction, accumulator] : llvm::zip_equal(reductions, accumulators)) {
    Value total = foldLanes(reduction, accumulator);
    Value place = start.getAddress(inScratch(reduction.totals, reduction.type, countPartials()));
    if (!isOnlyBlock) {
      Value before = code.load(total.getType(), place);
      total = combine(reduction, before, total);
      if (!start.lanes.repeats.is(0))
        total = code.emit<LLVM::SelectOp>(start.lanes.getMaskOfNew(code), total, before);
    }
    code.store(total, place);
  }
}

void Batch::accumulate(Point &point, const Reduction &reduction, Value &accumulator) {
  const Node &node = nest.nodes[reduction.node], &term = nest.nodes[node.operands.front()];
  Value before = extractLanes(code, accumulator, 0, point.lanes.count()), after;
  bool sumsProducts = reduction.combiner == Combiner::Sum && isa_and_present<MulOp>(term.op) &&
                      term.element == reduction.type && !held.contains(node.operands.front());
  if (ArrayRef<NodeId> factors = sumsProducts ? term.operands : node.operands;
      factors.size() == 2) {
    Value lhs = point.getLanes(factors[0], reduction.type);
    Value rhs = point.getLanes(factors[1], reduction.type);
    after = multiplyAdd(code, lhs, rhs, before);
  } else {
    Value terms = point.getLanes(node.operands.front(), reduction.type);
    // LLVM does not know that an extreme's identity changes nothing.
    bool isFresh = reduction.combiner != Combiner::Sum && matchPattern(accumulator, m_Constant());
    after = isFresh ? terms : combine(reduction, before, terms);
  }
  // An idle column harms no other, and a term that comes twice harms no extreme.
  if (step.form != Form::Columns) {
    bool isExtreme = reduction.combiner == Combiner::Max || reduction.combiner == Combiner::Min;
    if (Value mask = isExtreme ? point.lanes.getMask(code) : point.lanes.getMaskOfNew(code))
      after = code.emit<LLVM::SelectOp>(mask, after, before);
  }
  accumulator = insertLanes(code, accumulator, 0, after);
  // The vectors of a row's tail take turns on its registers, so that none waits for another.
  int64_t all = countLanes(accumulator), used = point.lanes.count();
  if (hasOpenRows() && used < all && !point.lanes.isOpenTail())
    accumulator = shuffle(code, accumulator, accumulator, all,
                          [&](int64_t lane) { return (lane + used) % all; });
}

void Batch::prefetchNextBatch(Point &point, const Sweep &sweep) {
  if (&sweep != step.longestSweep)
    return;
  code.unlessZero(hasPoints(code, nest, step.nextBatchFromPoints), [&] {
    for (const Prefetching::Stream &stream : step.prefetching.streams) {
      Int stride = code.evaluate(stream.index.strides[step.batchAxis]);
      point.prefetch(point.getMemory(stream.buffer, stream.index),
                     box[step.batchAxis].count * stride, /*forWriting=*/false, 2);
    }
  });
}

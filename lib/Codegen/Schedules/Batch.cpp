// The loops of a sweep are: blocks of the reduced axes, the batch, and the points of a block.
// Each block starts from fresh accumulators, which keeps sums accurate and streams few.

#include "Batch.h"

#include "BlockSums.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

void ReductionSchedule::Batch::emit() {
  for (const Sweep &sweep : schedule.sweeps) {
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

/// An output is the best place to keep a value, since it must come into the cache anyway.
std::optional<Memory> ReductionSchedule::Batch::borrowOutput(Type element) {
  for (const Store &store : schedule.sweeps.back().stores)
    if (schedule.canKeep(store, element) && borrowed.insert(store.buffer).second)
      return Memory{code.getBuffer(store.buffer), element, store.index};
  return std::nullopt;
}

std::optional<Memory> ReductionSchedule::Batch::allocateRows(Type element) {
  Index index = Index::zero(box.size());
  int64_t count = 1;
  SmallVector<AxisId> order = listAxes(nest.getReducedAxes());
  order.insert(schedule.form == Form::Rows ? order.begin() : order.end(), schedule.batchAxis);
  for (AxisId axis : llvm::reverse(order)) {
    if (box[axis].most > maxKeptBytes / count)
      return std::nullopt;
    index.strides[axis] = count;
    count *= std::max<int64_t>(box[axis].most, 1);
    if (axis == schedule.loop.axis)
      count = roundUp(count, std::min(schedule.widths.native, roundUpToPowerOfTwo(count)));
  }
  if (keptBytes + count * getElementBytes(element) > maxKeptBytes)
    return std::nullopt;
  keptBytes += count * getElementBytes(element);
  return Memory::forBox(code, code.allocate(element, count), element, index, box);
}

std::optional<Memory> ReductionSchedule::Batch::findRoom(Type element) {
  if (scratchPoints != 0)
    return Memory::forBox(code, code.allocate(element, scratchPoints), element,
                          schedule.getPaddedIndex(code.sizes), box);
  // A load stalls on a masked store that it overlaps, so short ragged rows need padding.
  const Interval &row = box[schedule.loop.axis];
  bool needsPadding = row.most < 512 && row.getRemainder(schedule.widths.native) != 0;
  std::optional<Memory> room = needsPadding ? allocateRows(element) : borrowOutput(element);
  if (room)
    return room;
  return needsPadding ? borrowOutput(element) : allocateRows(element);
}

Tiling ReductionSchedule::Batch::cutIntoBlocks() const {
  const VectorLoop &loop = schedule.loop;
  AxisSet reduced = nest.getReducedAxes(), outer = reduced & (axisBit(schedule.batchAxis) - 1);
  Tiling blocks(box);
  if (reductions.empty() && !outer)
    return blocks;
  int64_t terms = termsPerLane;
  if (schedule.form != Form::Columns)
    terms *= loop.getWholeLanes().countPoints();
  // A sum that takes several blocks anyway loses less to rounding in short ones.
  Extent length = nest.countPoints(reduced);
  bool isShort = usualAxis || (length.isStatic() && length.getConstant() <= terms);
  if (!isShort)
    terms /= 8;
  SmallVector<int64_t> sizes = chooseBlocks(nest, reduced, terms);
  // Across a wide batch, each position outside it is a stream of its own for the prefetcher.
  if (schedule.form == Form::Rows || box[schedule.batchAxis].most > loop.step)
    for (int64_t room = box[getInnermost(reduced)].most <= 2 * blockRows ? 2 * blockRows
                                                                         : blockRows;
         AxisId axis : llvm::to_vector(llvm::reverse(listAxes(outer)))) {
      sizes[axis] = std::min(sizes[axis], room);
      room /= sizes[axis];
    }
  return blocks.cut(sizes);
}

VectorLoop ReductionSchedule::Batch::getLoop(const Sweep &sweep) const {
  // A second visit would take the result for the value that was kept in its place.
  bool overwritesKept = isLast(sweep) && !borrowed.empty();
  // Unusual rows are mostly too short to reach back, or too long to gain by it.
  return overwritesKept || isUnusual() ? schedule.loop : schedule.allowRepeats(code, schedule.loop);
}

void ReductionSchedule::Batch::emitSweep(const Sweep &sweep) {
  writes.clear();
  for (const Store &store : sweep.stores)
    writes.push_back(
        {store.value,
         {code.getBuffer(store.buffer), schedule.plan.buffers[store.buffer].element, store.index}});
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
    int64_t count = batchSize * countPartials(),
            lanes = std::min(count & -count, schedule.widths.wide);
    Int used = schedule.form == Form::Rows ? count : box[schedule.batchAxis].count;
    code.loop(isOnlyBlock ? 0 : used, lanes, [&](const Int &at) {
      code.store(getIdentity(reduction, lanes), code.advance(reduction.totals, reduction.type, at));
    });
    if (reduction.combiner == Combiner::Sum && reduction.type.isFloat())
      sums.push_back({reduction.totals, reduction.type, {0, 1}, count, used, lanes});
  }
  auto emitBlock = [&](const Box &block, bool prefetches) {
    Point corner(code, nest, schedule.plan, block, held);
    corner.usualAxis = usualAxis;
    auto body = [&](Point &point) { accumulateBlock(point, sweep, isOnlyBlock, prefetches); };
    if (schedule.form == Form::Rows)
      corner.forEach(axisBit(schedule.batchAxis), body);
    else if (schedule.form == Form::Columns)
      corner.forEachVector(getLoop(sweep), body);
    else
      body(corner);
  };
  // Only the first sweep waits for its inputs, and only the last for its outputs.
  bool hasStreams = schedule.form != Form::Columns && (isFirst(sweep) || isLast(sweep));
  sumBlocks(code, blocks, sums, [&](const Box &block) {
    // Unusual rows are too rare for a second version.
    if (hasStreams && !isUnusual())
      schedule.choosePrefetching(code, [&](bool prefetches) { emitBlock(block, prefetches); });
    else
      emitBlock(block, hasStreams);
  });
  held.insert(kept.begin(), kept.end());
}

void ReductionSchedule::Batch::accumulateBlock(Point &start, const Sweep &sweep, bool isOnlyBlock,
                                               bool prefetches) {
  VectorLoop loop = getLoop(sweep);
  bool isColumns = schedule.form == Form::Columns;
  int64_t lanes = isColumns ? start.lanes.count() : loop.getWholeLanes().count();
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
      schedule.prefetchStreams(code, point, isFirst(sweep), isLast(sweep));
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

void ReductionSchedule::Batch::accumulate(Point &point, const Reduction &reduction,
                                          Value &accumulator) {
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
  if (schedule.form != Form::Columns) {
    bool isExtreme = reduction.combiner == Combiner::Max || reduction.combiner == Combiner::Min;
    if (Value mask = isExtreme ? point.lanes.getMask(code) : point.lanes.getMaskOfNew(code))
      after = code.emit<LLVM::SelectOp>(mask, after, before);
  }
  accumulator = insertLanes(code, accumulator, 0, after);
  // The vectors of a row's tail take turns on its registers, so that none waits for another.
  int64_t all = countLanes(accumulator), used = point.lanes.count();
  if (schedule.hasOpenRows() && used < all && !point.lanes.isOpenTail())
    accumulator = shuffle(code, accumulator, accumulator, all,
                          [&](int64_t lane) { return (lane + used) % all; });
}

/// If a sweep has much to compute, it fetches the next batch's inputs and outputs, so that memory
/// and arithmetic overlap.
void ReductionSchedule::Batch::prefetchNextBatch(Point &point, const Sweep &sweep) {
  constexpr double longSweepCycles = 10;
  const Sweep *longest = llvm::max_element(
      schedule.sweeps, [](const Sweep &a, const Sweep &b) { return a.cycles < b.cycles; });
  if (schedule.sweeps.size() == 1 || &sweep != longest || sweep.cycles < longSweepCycles)
    return;
  code.unlessZero(schedule.needsPrefetching(code), [&] {
    for (const Stream &stream : schedule.streams) {
      Int stride = code.evaluate(stream.index.strides[schedule.batchAxis]);
      point.prefetch(point.getMemory(stream.buffer, stream.index),
                     box[schedule.batchAxis].count * stride, /*forWriting=*/false, 2);
    }
  });
}

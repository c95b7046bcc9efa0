// The loops of a sweep are: blocks of the reduced axes, the batch, and the points of a block.
// Each block starts from fresh accumulators, which keeps sums accurate and streams few.

#include "Reduction.h"

#include "Fusion/AxisOrder.h"
#include "Fusion/CostModel.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

/// The bytes that a batch may touch and still stay in the first-level cache between sweeps.
constexpr int64_t batchBytes = 16 << 10;
constexpr int64_t maxKeptBytes = 128 << 10;
constexpr int64_t termsPerLane = 512;
/// The rows of a block of columns, each of which is a stream for the prefetcher. Twice as many may
/// be one block, if they are all there is.
constexpr int64_t blockRows = 16;

bool ReductionSchedule::hasRows(const Nest &nest, const SizeAnalysis &sizes) {
  AxisId kept = getInnermost(nest.getKeptAxes());
  double stride = std::abs(sizes.estimate(findMainIndex(nest, sizes).strides[kept]));
  bool hasCloseRows = stride >= 1 && stride <= 4 && sizes.estimate(nest.axes[kept].extent) >= 8 &&
                      sizes.estimate(nest.axes.back().extent) < 16;
  return nest.axes.back().isReduced && !hasCloseRows;
}

ReductionSchedule::ReductionSchedule(Nest from, const KernelPlan &plan, const Setting &setting,
                                     ArrayRef<int64_t> chunks)
    : Schedule("", std::move(from), plan, setting), chunks(chunks), sweeps(planSweeps(nest)),
      form(hasRows(nest, setting.sizes) ? Form::Rows : Form::Columns),
      batchAxis(getInnermost(nest.getKeptAxes())) {
  hasChunkAxis = !chunks.empty();
  name = hasChunkAxis ? "split" : form == Form::Rows ? "row" : "column";
  AxisId reduced = getInnermost(nest.getReducedAxes());
  loop = form == Form::Rows ? walkInnermost(nest.getReducedAxes()) : walk(batchAxis, widths.wide);

  const Extent &columns = nest.axes[batchAxis].extent;
  if (form == Form::Rows || !columns.isStatic() || 2 * columns.getConstant() > widths.wide ||
      setting.sizes.estimate(nest.axes[reduced].extent * columns) <
          static_cast<double>(2 * widths.wide))
    return;
  auto rows = static_cast<int64_t>(std::bit_floor<uint64_t>(widths.wide / columns.getConstant()));
  VectorLoop shared{reduced, rows, rows, {{batchAxis, columns.getConstant()}}};
  if (canShareVectors(shared.getWholeLanes())) {
    form = Form::ShortColumns;
    loop = shared;
  }
}

int64_t ReductionSchedule::countBytesPerPoint() const {
  int64_t bytes = 0;
  for (const Node &node : nest.nodes)
    if (node.readsMemory() && (node.axes & nest.getReducedAxes()) &&
        (node.axes & axisBit(batchAxis)))
      bytes += getElementBytes(node.element);
  for (const Store &store : nest.stores)
    bytes += nest.isKept(store) ? 0 : getElementBytes(plan.buffers[store.buffer].element);
  return std::max<int64_t>(bytes, 4);
}

Tiling ReductionSchedule::divide(Code &code) const {
  Tiling units(getWholeBox(code, nest));
  Int length = larger(code.evaluate(nest.countPoints(nest.getReducedAxes())), 1);
  Int fitting = batchBytes / countBytesPerPoint() / length;
  Int batch = maxColumns;
  if (form == Form::Rows) {
    // With one sweep nothing needs to stay in cache, and only evenness limits the batch.
    batch = larger(smaller(sweeps.size() == 1 ? 8 * fitting : fitting, maxRows), 1);
    if (batch.isStatic())
      batch = static_cast<int64_t>(std::bit_floor<uint64_t>(batch.getConstant()));
    if (!(nest.getReducedAxes() & (axisBit(batchAxis) - 1)) || sweeps.size() > 1)
      units.cut(batchAxis, batch, maxRows);
    else // Neighbours in the batch are neighbours in memory.
      units.cut(batchAxis,
                batch = larger(smaller(code.evaluate(nest.axes[batchAxis].extent) / 8, maxRows), 1),
                maxRows);
  } else {
    if (sweeps.size() > 1)
      batch = fitting.isStatic()
                  ? std::clamp(fitting.getConstant() / 128 * 128, int64_t(128), maxColumns)
                  : 128;
    units.cut(batchAxis, batch);
  }
  Int points = length * smaller(batch, larger(code.evaluate(nest.axes[batchAxis].extent), 1));
  return units.fill(nest.getKeptAxes() & ~axisBit(batchAxis), chunks.empty() ? 2048 / points : 1);
}

/// The code for one batch.
class ReductionSchedule::Unit {
public:
  /// `stackPoints` is a bound on the padded batch where the box has none, or 0.
  Unit(const ReductionSchedule &schedule, Code &code, const Box &box, int64_t stackPoints = 0,
       std::optional<AxisId> usualAxis = {})
      : schedule(schedule), nest(schedule.nest), code(code), box(box), stackPoints(stackPoints),
        usualAxis(usualAxis), batchLanes(std::min(roundUpToPowerOfTwo(box[schedule.batchAxis].most),
                                                  schedule.widths.wide)),
        batchSize(roundUp(box[schedule.batchAxis].most,
                          schedule.form == Form::Rows
                              ? roundUpToPowerOfTwo(box[schedule.batchAxis].most)
                              : batchLanes)) {}

  void emit();

private:
  struct Reduction {
    NodeId node;
    Type type;
    Combiner combiner;
    /// One element for each column, or one vector for each row.
    Value totals;
  };

  void emitSweep(const Sweep &sweep);
  void accumulateBlock(Point &point, const Sweep &sweep, bool isOnlyBlock, bool prefetches);
  void accumulate(Point &point, const Reduction &reduction, Value &accumulator);
  Value foldLanes(const Reduction &reduction, Value accumulator);
  void finishRows(const Reduction &reduction, const Int &firstRow, int64_t rows);
  void conclude(const Sweep &sweep);
  std::optional<Memory> findRoom(Type element);
  std::optional<Memory> borrowOutput(Type element);
  std::optional<Memory> allocateRows(Type element);
  void prefetchNextBatch(Point &point, const Sweep &sweep);
  Tiling cutIntoBlocks() const;
  VectorLoop getLoop(const Sweep &sweep) const;

  bool isFirst(const Sweep &sweep) const { return &sweep == &schedule.sweeps.front(); }
  bool isLast(const Sweep &sweep) const { return &sweep == &schedule.sweeps.back(); }
  /// Whether each vector of totals goes straight to the results.
  bool concludesInRegisters() const {
    return schedule.form == Form::Columns && schedule.sweeps.size() == 1 &&
           cutIntoBlocks().countBlocks().is(1);
  }
  bool isUnusual() const { return schedule.hasOpenRows() && !usualAxis; }
  Memory onStack(Value start, Type element, int64_t stride = 1) const {
    Index index = Index::zero(box.size());
    index.strides[schedule.batchAxis] = stride;
    Memory memory = Memory::forBox(code, start, element, index, box);
    memory.isPadded = true;
    return memory;
  }
  Value getIdentity(const Reduction &reduction, int64_t lanes) const {
    return code.math.constant(ElementMath::identity(reduction.combiner, reduction.type), lanes);
  }
  Value combine(const Reduction &reduction, Value a, Value b) const {
    return code.math.combine(reduction.combiner, reduction.type, a, b);
  }
  /// The elements of `totals` for each point of the batch.
  int64_t countPartials() const {
    return schedule.form == Form::Rows
               ? std::min(schedule.loop.getWholeLanes().count(), schedule.widths.native)
               : 1;
  }

  const ReductionSchedule &schedule;
  const Nest &nest;
  Code &code;
  const Box &box;
  int64_t stackPoints;
  std::optional<AxisId> usualAxis;
  int64_t batchLanes, batchSize;
  HeldNodes held;
  SmallVector<Reduction> reductions;
  SmallVector<Point::Write, 2> writes;
  DenseSet<BufferId> borrowed;
  int64_t keptBytes = 0;
};

bool ReductionSchedule::hasOpenRows() const {
  return form == Form::Rows && !hasChunkAxis && !nest.countPoints(nest.getReducedAxes()).isStatic();
}

bool ReductionSchedule::hasOpenColumns() const {
  AxisSet reduced = nest.getReducedAxes();
  return form == Form::Columns && !hasChunkAxis && std::has_single_bit(reduced) &&
         !nest.countPoints(reduced).isStatic();
}

int64_t ReductionSchedule::countStackPoints() const {
  int64_t bytes = 0;
  bool outputsSuffice = true;
  for (const Sweep &sweep : sweeps)
    for (NodeId node : sweep.worthKeeping) {
      bytes += getElementBytes(nest.nodes[node].element);
      outputsSuffice &= llvm::any_of(sweeps.back().stores, [&](const Store &store) {
        return canKeep(store, nest.nodes[node].element);
      });
    }
  return outputsSuffice ? 0 : maxKeptBytes / bytes;
}

bool ReductionSchedule::canKeep(const Store &store, Type element) const {
  const Buffer &output = plan.buffers[store.buffer];
  return getElementBytes(output.element) == getElementBytes(element) && !output.isInPlace &&
         store.index.strides[loop.getWholeLanes().spans.front().axis] == 1;
}

Index ReductionSchedule::getPaddedIndex(SizeAnalysis &sizes) const {
  Index index = Index::zero(nest.axes.size());
  Extent count = 1;
  for (SmallVector<AxisId> axes = listAxes(nest.getReducedAxes());
       AxisId axis : llvm::reverse(axes)) {
    index.strides[axis] = count;
    count *= nest.axes[axis].extent;
    if (axis == loop.axis)
      count = sizes.countBlocks(count, widths.native) * widths.native;
  }
  index.strides[batchAxis] = count;
  return index;
}

void ReductionSchedule::emitOpenColumns(Code &code, const Box &batch) const {
  // Few rows are one block, whose totals need not be cleared and loaded again.
  Box bounded = batch;
  Interval &rows = bounded[getInnermost(nest.getReducedAxes())];
  rows.most = 2 * blockRows;
  code.when(
      code.compare(Code::Predicate::sle, rows.count, rows.most),
      [&] { Unit(*this, code, bounded).emit(); }, [&] { Unit(*this, code, batch).emit(); });
}

void ReductionSchedule::emitOpenRows(Code &code, const Box &batch) const {
  // The usual rows get code that tests less in each of them: they are one block, and what they
  // keep fits on the stack.
  Box bounded = batch;
  Interval &row = bounded[loop.axis];
  if (!row.count.isStatic())
    row.most = std::min(row.most, termsPerLane * loop.step);
  Value isUsual = code.compare(Code::Predicate::sle, row.count, row.most);
  auto require = [&](Value condition) { isUsual = code.emit<LLVM::AndOp>(isUsual, condition); };
  require(
      code.compare(Code::Predicate::ne, isUsualRow(code, nest, allowRepeats(code, loop), row), 0));
  int64_t room = countStackPoints();
  if (room != 0) {
    Int padded = code.evaluate(getPaddedIndex(code.sizes).strides[batchAxis]);
    require(code.compare(Code::Predicate::sle, batch[batchAxis].count * padded, room));
  }
  code.when(
      code.expect(isUsual), [&] { Unit(*this, code, bounded, room, loop.axis).emit(); },
      [&] { Unit(*this, code, batch).emit(); });
}

void ReductionSchedule::emitUnit(Code &code, const Box &unit) const {
  Box box = unit;
  if (!chunks.empty())
    box = Tiling(unit).cut(chunks).getBlock(unit.front().begin);
  Tiling(box)
      .fill(nest.getKeptAxes() & ~axisBit(batchAxis), 1)
      .forEachBlock(code, [&](const Box &batch) {
        if (hasOpenRows())
          emitOpenRows(code, batch);
        else if (hasOpenColumns())
          emitOpenColumns(code, batch);
        else
          Unit(*this, code, batch).emit();
      });
}

void ReductionSchedule::Unit::emit() {
  for (const Sweep &sweep : schedule.sweeps) {
    reductions.clear();
    for (NodeId id : sweep.reductions) {
      const Node &node = nest.nodes[id];
      Type type = getAccumulatorType(node.element);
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
std::optional<Memory> ReductionSchedule::Unit::borrowOutput(Type element) {
  for (const Store &store : schedule.sweeps.back().stores)
    if (schedule.canKeep(store, element) && borrowed.insert(store.buffer).second)
      return Memory{code.getBuffer(store.buffer), element, store.index};
  return std::nullopt;
}

std::optional<Memory> ReductionSchedule::Unit::allocateRows(Type element) {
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

std::optional<Memory> ReductionSchedule::Unit::findRoom(Type element) {
  if (stackPoints != 0)
    return Memory::forBox(code, code.allocate(element, stackPoints), element,
                          schedule.getPaddedIndex(code.sizes), box);
  // A load stalls on a masked store that it overlaps, so short ragged rows need padding.
  const Interval &row = box[schedule.loop.axis];
  bool needsPadding = row.most < 512 && row.getRemainder(schedule.widths.native) != 0;
  std::optional<Memory> room = needsPadding ? allocateRows(element) : borrowOutput(element);
  if (room)
    return room;
  return needsPadding ? borrowOutput(element) : allocateRows(element);
}

Tiling ReductionSchedule::Unit::cutIntoBlocks() const {
  const VectorLoop &loop = schedule.loop;
  AxisSet reduced = nest.getReducedAxes(), outer = reduced & (axisBit(schedule.batchAxis) - 1);
  Tiling blocks(box);
  if (reductions.empty() && !outer)
    return blocks;
  // Only the longest sums are split, and they lose most to rounding.
  int64_t terms = termsPerLane;
  if (schedule.form != Form::Columns)
    terms *= loop.getWholeLanes().countPoints();
  if (schedule.form != Form::Columns && schedule.hasChunkAxis)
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

VectorLoop ReductionSchedule::Unit::getLoop(const Sweep &sweep) const {
  // A second visit would take the result for the value that was kept in its place.
  bool overwritesKept = isLast(sweep) && !borrowed.empty();
  // Unusual rows are mostly too short to reach back, or too long to gain by it.
  return overwritesKept || isUnusual() ? schedule.loop : schedule.allowRepeats(code, schedule.loop);
}

void ReductionSchedule::Unit::emitSweep(const Sweep &sweep) {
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
  for (const Reduction &reduction : reductions) {
    int64_t count = batchSize * countPartials(),
            lanes = std::min(count & -count, schedule.widths.wide);
    Int used = schedule.form == Form::Rows ? count : box[schedule.batchAxis].count;
    code.loop(isOnlyBlock ? 0 : used, lanes, [&](const Int &at) {
      code.store(getIdentity(reduction, lanes), code.advance(reduction.totals, reduction.type, at));
    });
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
  blocks.forEachBlock(code, [&](const Box &block) {
    // Unusual rows are too rare for a second version.
    if (hasStreams && !isUnusual())
      schedule.choosePrefetching(code, [&](bool prefetches) { emitBlock(block, prefetches); });
    else
      emitBlock(block, hasStreams);
  });
  held.insert(kept.begin(), kept.end());
}

void ReductionSchedule::Unit::accumulateBlock(Point &start, const Sweep &sweep, bool isOnlyBlock,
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
    Value place = start.getAddress(onStack(reduction.totals, reduction.type, countPartials()));
    if (!isOnlyBlock) {
      Value before = code.load(total.getType(), place);
      total = combine(reduction, before, total);
      if (!start.lanes.repeats.is(0))
        total = code.emit<LLVM::SelectOp>(start.lanes.getMaskOfNew(code), total, before);
    }
    code.store(total, place);
  }
}

void ReductionSchedule::Unit::accumulate(Point &point, const Reduction &reduction,
                                         Value &accumulator) {
  const Node &node = nest.nodes[reduction.node], &term = nest.nodes[node.operands.front()];
  Value before = code.extract(accumulator, 0, point.lanes.count()), after;
  bool sumsProducts = reduction.combiner == Combiner::Sum && isa_and_present<MulOp>(term.op) &&
                      term.element == reduction.type && !held.contains(node.operands.front());
  if (node.kind == Node::Kind::MatMul || sumsProducts) {
    ArrayRef<NodeId> factors = node.kind == Node::Kind::MatMul ? node.operands : term.operands;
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
  accumulator = code.insert(accumulator, 0, after);
  // The vectors of a row's tail take turns on its registers, so that none waits for another.
  int64_t all = Code::countLanes(accumulator), used = point.lanes.count();
  if (schedule.hasOpenRows() && used < all && !point.lanes.isOpenTail())
    accumulator = code.shuffle(accumulator, accumulator, all,
                               [&](int64_t lane) { return (lane + used) % all; });
}

Value ReductionSchedule::Unit::foldLanes(const Reduction &reduction, Value accumulator) {
  if (schedule.form == Form::Columns)
    return accumulator;
  Lanes all = schedule.loop.getWholeLanes();
  bool isRows = schedule.form == Form::Rows;
  int64_t left = isRows ? countPartials() : all.spans.front().count;
  for (int64_t half = (isRows ? all.count() : all.countPoints()) / 2; half >= left; half /= 2) {
    int64_t lanes = roundUpToPowerOfTwo(half);
    Value low = code.extract(accumulator, 0, lanes), high = code.extract(accumulator, half, lanes);
    accumulator = combine(reduction, low, high);
  }
  return accumulator;
}

/// Folds the vectors of all rows at once, which takes two shuffles a row and not one for each step.
void ReductionSchedule::Unit::finishRows(const Reduction &reduction, const Int &firstRow,
                                         int64_t rows) {
  SmallVector<Value> vectors;
  for (int64_t row = 0; row < rows; ++row) {
    Value place =
        code.advance(reduction.totals, reduction.type, (firstRow + row) * countPartials());
    vectors.push_back(loadRun(code, place, reduction.type, countPartials(), countPartials()));
  }
  for (int64_t partials = countPartials(); partials > 1; partials /= 2) {
    SmallVector<Value> folded;
    for (size_t first = 0; first < vectors.size(); first += 2) {
      Value a = vectors[first], b = vectors[std::min(first + 1, vectors.size() - 1)];
      int64_t lanes = Code::countLanes(a) / (vectors.size() == 1 ? 2 : 1), half = partials / 2;
      auto take = [&](int64_t offset) {
        return code.shuffle(a, b, lanes, [&](int64_t lane) {
          return lane / half * partials + lane % half + offset;
        });
      };
      Value low = take(0), high = take(half);
      folded.push_back(combine(reduction, low, high));
    }
    vectors = folded;
  }
  for (auto [number, vector] : llvm::enumerate(vectors))
    code.store(vector,
               code.advance(reduction.totals, reduction.type,
                            firstRow + static_cast<int64_t>(number) * Code::countLanes(vector)));
}

void ReductionSchedule::Unit::conclude(const Sweep &sweep) {
  for (const Reduction &reduction : reductions)
    held[reduction.node] = onStack(reduction.totals, reduction.type);
  auto results = Point(code, nest, schedule.plan, box, held).getWrites(sweep.keptStores);
  HeldNodes concluded;
  for (NodeId node : sweep.conclusions)
    if (Type element = nest.nodes[node].element;
        !held.contains(node) || held[node].element != element)
      results.push_back(
          {node, concluded[node] = onStack(code.allocate(element, batchSize), element)});

  const Interval &batch = box[schedule.batchAxis];
  auto concludeInGroups = [&](int64_t rows, int64_t lanes) {
    for (const Reduction &reduction : reductions)
      if (countPartials() > 1)
        code.loop(batch.most <= rows ? 1 : batch.count, rows,
                  [&](const Int &first) { finishRows(reduction, first, rows); });
    if (!results.empty())
      Point(code, nest, schedule.plan, box, held)
          .forEachVector({schedule.batchAxis, lanes, lanes},
                         [&](Point &point) { point.write(results); });
  };
  int64_t rows = roundUpToPowerOfTwo(batch.most);
  int64_t lanes = std::min(batchLanes, schedule.widths.native);
  if (schedule.form != Form::Rows || !batch.counts.empty())
    concludeInGroups(rows, lanes);
  else // A few rows go faster one by one than under masks.
    code.when(
        code.compare(Code::Predicate::sle, batch.count, 4), [&] { concludeInGroups(1, 1); },
        [&] { concludeInGroups(std::min(rows, countPartials()), lanes); });
  for (const auto &[node, memory] : concluded)
    held[node] = memory;
}

/// If a sweep has much to compute, it fetches the next batch's inputs and outputs, so that memory
/// and arithmetic overlap.
void ReductionSchedule::Unit::prefetchNextBatch(Point &point, const Sweep &sweep) {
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

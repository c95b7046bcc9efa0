// Chooses the form of a reduction, its batches, and the versions of a batch of unknown length.

#include "Reduction.h"

#include "Batch.h"

#include "Nest/AxisOrder.h"

using namespace mlir;
using namespace gk;

/// The bytes that a batch may touch and still stay in the first-level cache between sweeps.
constexpr int64_t batchBytes = 16 << 10;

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

int64_t ReductionSchedule::findLargestBatch() const {
  constexpr int64_t totalsBytes = 64 << 10;
  int64_t bytes = 0, partials = form == Form::Rows ? widths.native : 1;
  for (const Sweep &sweep : sweeps) {
    for (NodeId node : sweep.reductions)
      bytes += partials * getElementBytes(getAccumulatorType(nest, nest.nodes[node]));
    for (NodeId node : sweep.conclusions)
      bytes += getElementBytes(nest.nodes[node].element);
  }
  auto fitting =
      static_cast<int64_t>(std::bit_floor<uint64_t>(totalsBytes / std::max<int64_t>(bytes, 1)));
  return std::clamp<int64_t>(fitting, 1, form == Form::Rows ? maxRows : maxColumns);
}

Tiling ReductionSchedule::divide(Code &code) const {
  Tiling units(getWholeBox(code, nest));
  Int length = code.evaluate(nest.countPoints(nest.getReducedAxes()));
  int64_t room = batchBytes / countBytesPerPoint();
  int64_t most = findLargestBatch();
  assert((form != Form::ShortColumns || nest.axes[batchAxis].extent.getConstant() <= most) &&
         "short columns share a vector, so no batch may cut them");
  Int batch = most;
  if (form == Form::Rows) {
    // With one sweep nothing needs to stay in cache, and only evenness limits the batch.
    batch = countFitting(sweeps.size() == 1 ? 8 * room : room, length, most);
    if (batch.isStatic())
      batch = static_cast<int64_t>(std::bit_floor<uint64_t>(batch.getConstant()));
    if (!(nest.getReducedAxes() & (axisBit(batchAxis) - 1)) || sweeps.size() > 1)
      units.cut(batchAxis, batch, most);
    else // Neighbours in the batch are neighbours in memory.
      units.cut(batchAxis,
                batch = larger(smaller(code.evaluate(nest.axes[batchAxis].extent) / 8, most), 1),
                most);
  } else {
    if (Int fitting = countFitting(room, length); sweeps.size() > 1)
      batch = std::min(
          most, fitting.isStatic() ? std::max<int64_t>(fitting.getConstant() / 128, 1) * 128 : 128);
    units.cut(batchAxis, batch);
  }
  Int points = length * smaller(batch, larger(code.evaluate(nest.axes[batchAxis].extent), 1));
  return units.fill(nest.getKeptAxes() & ~axisBit(batchAxis),
                    chunks.empty() ? countFitting(2048, points) : 1);
}

bool ReductionSchedule::hasOpenRows() const {
  return form == Form::Rows && !hasChunkAxis && !nest.countPoints(nest.getReducedAxes()).isStatic();
}

bool ReductionSchedule::hasOpenColumns() const {
  AxisSet reduced = nest.getReducedAxes();
  return form == Form::Columns && !hasChunkAxis && std::has_single_bit(reduced) &&
         !nest.countPoints(reduced).isStatic();
}

int64_t ReductionSchedule::countScratchPoints() const {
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
      [&] { Batch(*this, code, bounded).emit(); }, [&] { Batch(*this, code, batch).emit(); });
}

void ReductionSchedule::emitOpenRows(Code &code, const Box &batch) const {
  // The usual rows get code that tests less in each of them: they are one block, and what they
  // keep fits in scratch.
  Box bounded = batch;
  Interval &row = bounded[loop.axis];
  if (!row.count.isStatic())
    row.most = std::min(row.most, termsPerLane * loop.step);
  Value isUsual = code.compare(Code::Predicate::sle, row.count, row.most);
  auto require = [&](Value condition) { isUsual = code.emit<LLVM::AndOp>(isUsual, condition); };
  require(
      code.compare(Code::Predicate::ne, isUsualRow(code, nest, allowRepeats(code, loop), row), 0));
  int64_t room = countScratchPoints();
  if (room != 0) {
    Int padded = code.evaluate(getPaddedIndex(code.sizes).strides[batchAxis]);
    require(code.compare(Code::Predicate::sle, batch[batchAxis].count * padded, room));
  }
  auto emitUsual = [&] {
    auto emitAll = [&] { Batch(*this, code, bounded, room, loop.axis).emit(); };
    Int rows = code.evaluate(nest.axes[batchAxis].extent);
    if (rows.isStatic())
      return emitAll();
    // A single row, as in decoding a token, needs none of the loops over the batch.
    Box single = bounded;
    single[batchAxis] = {0, 1};
    code.unlessZero(rows - 1, emitAll, [&] { Batch(*this, code, single, room, loop.axis).emit(); });
  };
  code.when(code.expect(isUsual), emitUsual, [&] { Batch(*this, code, batch).emit(); });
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
          Batch(*this, code, batch).emit();
      });
}

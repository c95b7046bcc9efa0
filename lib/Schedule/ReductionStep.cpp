// Chooses the form of a reduction, its batches and its blocks.

#include "ReductionStep.h"

#include "Accumulators.h"
#include "Nest/AxisOrder.h"
#include "Tuning.h"

using namespace mlir;
using namespace gk;

using Form = ReductionStep::Form;

int64_t ReductionStep::countBlockPoints(int64_t terms) const {
  if (form != Form::Rows)
    return form == Form::Columns ? terms : terms * loop.step;
  int64_t most = terms * loop.countPoints();
  const Extent &extent = nest.axes[loop.axis].extent;
  if (!extent.isStatic() || extent == 0 || !(nest.getReducedAxes() & ~loop.getAxes()))
    return most;
  // Rows that leave lanes idle give the others more terms than their share.
  int64_t rows = maxTermsInRun / llvm::divideCeilSigned(extent.getConstant(), loop.step);
  return rows == 0 ? most
                   : std::min(most, rows * extent.getConstant() * countSpannedPoints(loop.within));
}

bool gk::prefersRows(const Nest &nest, const SizeAnalysis &sizes) {
  AxisId kept = getInnermost(nest.getKeptAxes());
  double stride = std::abs(sizes.estimate(findMainIndex(nest, sizes).strides[kept]));
  bool hasCloseRows = stride >= 1 && stride <= 4 && sizes.estimate(nest.axes[kept].extent) >= 8 &&
                      sizes.estimate(nest.axes.back().extent) < 16;
  return nest.axes.back().isReduced && !hasCloseRows;
}

Attribute gk::chooseRowsOrColumns(const Nest &nest, Scheduler &scheduler) {
  if (prefersRows(nest, scheduler.sizes))
    return getBlank<RowAttr>(scheduler.context);
  return getBlank<ColumnAttr>(scheduler.context);
}

static Extent countTerms(const Nest &nest) { return nest.countPoints(nest.getReducedAxes()); }

/// The points that a batch may touch and still stay in the first-level cache between sweeps.
static int64_t countCachedPoints(const ReductionStep &step, const KernelPlan &plan) {
  constexpr int64_t batchBytes = 16 << 10;
  const Nest &nest = step.nest;
  int64_t bytes = 0;
  for (const Node &node : nest.nodes)
    if (node.readsMemory() && (node.axes & nest.getReducedAxes()) &&
        (node.axes & axisBit(step.batchAxis)))
      bytes += getElementBytes(node.element);
  for (const Store &store : nest.stores)
    bytes += nest.isKept(store) ? 0 : getElementBytes(plan.buffers[store.buffer].element);
  return batchBytes / std::clamp<int64_t>(bytes, 4, batchBytes);
}

/// The most rows or columns, up to `most`, whose totals take little scratch.
static int64_t findLargestBatch(const ReductionStep &step, int64_t most) {
  constexpr int64_t totalsBytes = 64 << 10;
  const Nest &nest = step.nest;
  int64_t bytes = 0, partials = step.form == Form::Rows ? step.widths.native : 1;
  for (const Sweep &sweep : step.sweeps) {
    for (NodeId node : sweep.reductions)
      bytes += partials * getElementBytes(getAccumulatorType(nest, nest.nodes[node]));
    for (NodeId node : sweep.conclusions)
      bytes += getElementBytes(nest.nodes[node].element);
  }
  return std::clamp<int64_t>(std::bit_floor<uint64_t>(totalsBytes / std::max<int64_t>(bytes, 1)), 1,
                             most);
}

static void settleRowLoop(ReductionStep &step, RowAttr given, Fields &fields) {
  step.form = Form::Rows;
  auto loops = listInnermostLoops(step.nest, step.nest.getReducedAxes(), step.widths);
  // A vector takes whole rows, so no chunk may cut them.
  auto isCut = [&](LaneSpan span) { return step.chunks[span.axis] < span.count; };
  while (!step.chunks.empty() && llvm::any_of(loops.back().within, isCut))
    loops.pop_back();
  step.loop = fields.vectorAxes(given.getVectorAxes(), chooseVectorAxes(loops, step.widths), loops);
}

static void settleColumnLoop(ReductionStep &step, ColumnAttr given, Fields &fields,
                             const SizeAnalysis &sizes) {
  const Nest &nest = step.nest;
  int64_t lanes = step.widths.wide;
  SmallVector<VectorLoop, 2> loops{walkAxis(nest, step.batchAxis, lanes, step.widths)};
  AxisId reduced = getInnermost(nest.getReducedAxes());
  const Extent &columns = nest.axes[step.batchAxis].extent;
  if (int64_t count = columns.getConstant();
      columns.isStatic() && count > 0 && count <= lanes / 2) {
    auto rows = static_cast<int64_t>(std::bit_floor<uint64_t>(lanes / count));
    if (VectorLoop shared{reduced, rows, rows, {{step.batchAxis, count}}};
        canShareVectors(nest, shared))
      loops.push_back(shared);
  }
  bool fillsTwoVectors =
      sizes.estimate(nest.axes[reduced].extent * columns) >= static_cast<double>(2 * lanes);
  step.loop =
      fields.vectorAxes(given.getVectorAxes(), fillsTwoVectors ? std::ssize(loops) : 1, loops);
  step.form = step.loop.within.empty() ? Form::Columns : Form::ShortColumns;
}

static void settleRowBatch(ReductionStep &step, RowAttr given, Fields &fields,
                           const KernelPlan &plan) {
  const Nest &nest = step.nest;
  int64_t batch = findLargestBatch(step, 16), points = 0, least = 0;
  bool hasOneSweep = step.sweeps.size() == 1;
  if (hasOneSweep && (nest.getReducedAxes() & (axisBit(step.batchAxis) - 1))) {
    // Neighbours in the batch are neighbours in memory.
    least = 8;
    if (const Extent &rows = nest.axes[step.batchAxis].extent; rows.isStatic())
      batch = std::clamp<int64_t>(rows.getConstant() / std::exchange(least, 0), 1, batch);
  } else {
    // With one sweep nothing needs to stay in cache, and only evenness limits the batch.
    points = countCachedPoints(step, plan) * (hasOneSweep ? 8 : 1);
    if (Extent terms = countTerms(nest); terms.isStatic()) {
      int64_t fitting = std::exchange(points, 0) / std::max<int64_t>(terms.getConstant(), 1);
      batch = std::clamp<int64_t>(std::bit_floor<uint64_t>(fitting), 1, batch);
    }
  }
  // The code that finishes the totals is unrolled over the batch.
  int64_t totals = llvm::count_if(nest.nodes, [](const Node &node) { return node.reduces(); });
  step.batch = fields.number("batch", given.getBatch(), batch, {1, totals <= 16 ? 64 : 16});
  step.batchPoints = fields.number("batch_points", given.getBatchPoints(), points, {0, 1 << 30});
  step.leastBatches = fields.number("least_batches", given.getLeastBatches(), least, {0, 1 << 30});
}

static void settleColumnBatch(ReductionStep &step, ColumnAttr given, Fields &fields,
                              const KernelPlan &plan) {
  constexpr int64_t granule = 128;
  int64_t batch = findLargestBatch(step, maxChosenColumns);
  if (step.sweeps.size() > 1) {
    Extent terms = countTerms(step.nest);
    int64_t fitting =
        terms.isStatic() ? countCachedPoints(step, plan) / std::max<int64_t>(terms.getConstant(), 1)
                         : 0;
    batch = std::min(batch, std::max(fitting / granule * granule, granule));
  }
  int64_t least = countSpannedPoints(step.loop.within);
  step.batch = fields.number("batch", given.getBatch(), std::max(batch, least),
                             {least, 4 * maxChosenColumns},
                             least > 1 ? "a vector of two axes holds all the columns" : "");
}

static int64_t chooseBlock(const ReductionStep &step) {
  int64_t points = step.form == Form::Columns ? 1 : step.loop.countPoints();
  Extent terms = countTerms(step.nest);
  if (terms.isStatic() && terms.getConstant() <= maxTermsInRun * points)
    return maxTermsInRun;
  // A sum that takes several blocks anyway loses less to rounding in short ones. Short columns
  // have few lanes for each sum, and so longer blocks.
  int64_t columns = step.form == Form::ShortColumns ? countSpannedPoints(step.loop.within) : 1;
  return std::min(maxTermsInRun / 8 * columns, maxTermsInRun);
}

/// Whether lanes run along or across whole rows or columns of unknown length.
static bool hasOpenLength(const ReductionStep &step) {
  bool suits = step.form == Form::Rows ||
               (step.form == Form::Columns && std::has_single_bit(step.nest.getReducedAxes()));
  return suits && step.chunks.empty() && !countTerms(step.nest).isStatic();
}

static SmallVector<int64_t> settleReductionOrder(Nest &nest, ArrayRef<int64_t> given, bool isRows,
                                                 bool isChunked, Fields &fields) {
  auto chosen = llvm::to_vector(llvm::seq<int64_t>(std::ssize(nest.axes)));
  if (auto *reduced = chosen.begin() + getInnermost(nest.getReducedAxes()); isRows)
    std::rotate(reduced, reduced + 1, chosen.end());
  auto suits = [&](ArrayRef<int64_t> order) {
    return (!isRows || nest.axes[order.back()].isReduced) && (!isChunked || order.front() == 0);
  };
  return fields.order(nest, given, chosen, suits,
                      Twine(isChunked ? "axis 0, which counts the chunks, first" : "") +
                          (isChunked && isRows ? " and " : "") +
                          (isRows ? "a reduced axis last" : ""));
}

template <typename Attr>
static Attribute applyBatches(Nest nest, Attr given, ArrayRef<int64_t> chunks,
                              Scheduler &scheduler) {
  constexpr bool isRows = std::is_same_v<Attr, RowAttr>;
  Fields fields(scheduler, given);
  SmallVector<int64_t> order =
      settleReductionOrder(nest, given.getOrder(), isRows, !chunks.empty(), fields);
  StringRef name = chunks.empty() ? StringRef(Attr::getMnemonic()) : "split";
  auto &step = scheduler.add<ReductionStep>(name, std::move(nest));
  if (!chunks.empty()) {
    step.chunks = llvm::map_to_vector(order, [&](int64_t axis) { return chunks[axis]; });
    step.points = step.nest.countPoints(~axisBit(0));
  }
  step.sweeps = planSweeps(step.nest);
  step.batchAxis = getInnermost(step.nest.getKeptAxes());

  int64_t lanes = fields.lanes(step, given.getLanes(), step.widths.wide);
  if constexpr (isRows) {
    settleRowLoop(step, given, fields);
    settleRowBatch(step, given, fields, scheduler.plan);
  } else {
    settleColumnLoop(step, given, fields, scheduler.sizes);
    settleColumnBatch(step, given, fields, scheduler.plan);
  }
  step.loop.mayRepeat = given.getOverlapTail().value_or(prefersOverlappingTails(scheduler.machine));
  step.unitPoints = fields.unit(given.getUnit(), 2048);

  StringRef drifts = "a longer run of a sum would drift";
  step.block =
      fields.number("block", given.getBlock(), chooseBlock(step), {1, maxTermsInRun}, drifts);
  step.streams = fields.number("streams", given.getStreams(), 16, {1, maxTermsInRun});
  int64_t shortTerms = fields.number("short_terms", given.getShortTerms(),
                                     isRows ? maxTermsInRun : 32, {0, maxTermsInRun}, drifts);
  step.shortTerms = hasOpenLength(step) ? shortTerms : 0;

  bool hasCostlyValues = false, keeps = given.getKeep().value_or(true);
  for (Sweep &sweep : step.sweeps) {
    hasCostlyValues |= !sweep.worthKeeping.empty();
    if (!keeps)
      sweep.worthKeeping.clear();
  }

  Prefetching &prefetching = step.prefetching;
  prefetching.find(step.nest, scheduler);
  // Each row of a block of columns is a stream that the processor follows by itself.
  bool hasStreams = step.form != Form::Columns;
  int64_t prefetch =
      fields.threshold("prefetch", given.getPrefetch(),
                       hasStreams ? prefetching.chooseLoopThreshold(step) : SizeRange::infinity);
  prefetching.fromPoints = prefetching.toPoints(prefetch);
  // If a sweep has much to compute, memory and arithmetic can overlap.
  constexpr double longSweepCycles = 10;
  step.longestSweep = llvm::max_element(
      step.sweeps, [](const Sweep &a, const Sweep &b) { return a.cycles < b.cycles; });
  bool hasLongSweep = step.sweeps.size() > 1 && step.longestSweep->cycles >= longSweepCycles;
  int64_t prefetchBatch =
      fields.threshold("prefetch_batch", given.getPrefetchBatch(),
                       hasLongSweep ? prefetching.chooseThreshold(step.nest) : SizeRange::infinity);
  step.nextBatchFromPoints = prefetching.toPoints(prefetchBatch);

  bool hasOuterTerms = step.nest.getReducedAxes() & (axisBit(step.batchAxis) - 1);
  auto complete = [&](auto... limitsOfBatch) {
    return Attr::get(scheduler.context, order, lanes, std::ssize(step.loop.within) + 1,
                     step.loop.mayRepeat, step.batch, limitsOfBatch..., step.block,
                     keepIf(hasOpenLength(step), given.getShortTerms(), shortTerms),
                     keepIf(hasOuterTerms, given.getStreams(), step.streams),
                     keepIf(hasCostlyValues, given.getKeep(), keeps),
                     keepIf(chunks.empty(), given.getUnit(), step.unitPoints),
                     keepIf(hasStreams, given.getPrefetch(), prefetch),
                     prefetching.settleDistance(fields, given.getPrefetchBytes()),
                     keepIf(hasLongSweep, given.getPrefetchBatch(), prefetchBatch));
  };
  if constexpr (isRows)
    return complete(keepIf(step.batchPoints != 0, given.getBatchPoints(), step.batchPoints),
                    keepIf(step.leastBatches != 0, given.getLeastBatches(), step.leastBatches));
  else
    return complete();
}

Attribute gk::applyRowsOrColumns(Nest nest, Attribute schedule, Scheduler &scheduler,
                                 ArrayRef<int64_t> chunks) {
  if (auto rows = dyn_cast<RowAttr>(schedule))
    return applyBatches(std::move(nest), rows, chunks, scheduler);
  return applyBatches(std::move(nest), cast<ColumnAttr>(schedule), chunks, scheduler);
}

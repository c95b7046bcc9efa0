// Expanders for ops along a sequence.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/SequenceOps.h"

using namespace gk;

static Expansion expandCumProd(CumProdOp op, Emitter &emit) {
  return accumulate(Combiner::Product, emit.tensor(op.getInput()), op.getAxis(), op.getExclusive(),
                    op.getReverse());
}

/// log(e^a + e^b).
static Tensor logAddExp(Tensor a, Tensor b) {
  Tensor gap = a - b;
  Tensor excess = softplusExcess(select(equal(a, b), 0, gap));
  return max(a, b) + excess;
}

/// The log-sum-exp of each prefix along axis 1 of three, each from all of its terms.
static Tensor sumEachPrefix(Tensor x) {
  Builder &emit = x.getBuilder();
  Size length = x.getSize(1);
  mlir::Type counter = getCounterType(emit, length);
  Tensor last = emit.iota(counter, {length, 1, 1}, 0);
  Tensor isIncluded = indexAlong(x, 1, counter) <= last;
  Tensor terms = select(isIncluded, insertAxis(x, 1), -infinity);
  return createComposite<LogSumExpOp>(emit, x.getElementType(), terms.getValue(), Shape{2}, false)
      .front();
}

/// The same within blocks, each of which then takes in the total of those before it.
static Tensor sumPrefixesInBlocks(Tensor x, ShapeRef blocks) {
  Size outer = x.getSize(0), length = x.getSize(1), inner = x.getSize(2);
  if (blocks.empty() || (length.isStatic() && length.getStatic() <= blocks.front()))
    return sumEachPrefix(x);
  int64_t block = blocks.front();
  Tensor split = splitIntoBlocks(x, 1, block);
  Size count = split.getSize(1);
  Tensor within = reshape(sumEachPrefix(joinAxes(split, 0, 2)), {outer, count, block, inner});
  Tensor totals = reshape(sliceAxis(within, 2, block - 1, 1), {outer, count, inner});
  Tensor earlier = sliceAxis(pad(totals, -infinity, {0, 1, 0}, {0, 0, 0}), 1, 0, count);
  Tensor carried = insertAxis(sumPrefixesInBlocks(earlier, blocks.drop_front()), 2);
  return sliceAxis(joinAxes(logAddExp(within, carried), 1, 3), 1, 0, length);
}

// No one shift suits all prefixes, as in [-1000, 1000], so a scan of exponentials will not do. The
// blocks grow so that each level costs about the same few terms for each element of the input.
static Expansion expandLogCumSumExp(LogCumSumExpOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  int64_t axis = Axes::only(op.getAxis()).resolve(x).front();
  Tensor y = sumPrefixesInBlocks(isolateAxis(x, axis), {8, 16, 256});
  return emit.narrow(reshape(y, x.getSizes()));
}

static Expansion expandReverseSequence(ReverseSequenceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), lengths = toIndex(emit.tensor(op.getLengths()));
  int64_t time = op.getTimeFirst() ? 0 : 1;
  mlir::Type i64 = lengths.getElementType();
  Sizes sizes{x.getSize(0), x.getSize(1)};
  Tensor step = emit.iota(i64, sizes, time), batch = emit.iota(i64, sizes, 1 - time);
  lengths = along(step, 1 - time, clamp(lengths, 0, emit.fromSize(sizes[time], i64)));
  Tensor mirrored = lengths - 1 - step;
  step = select(mirrored >= 0, mirrored, step);
  auto [row, column] = op.getTimeFirst() ? std::pair(step, batch) : std::pair(batch, step);
  return gather(joinAxes(x, 0, 2), row * emit.fromSize(sizes[1], i64) + column, 0);
}

static Expansion expandUpdateCache(UpdateCacheOp op, Emitter &emit) {
  Tensor cache = emit.tensor(op.getCache()), updates = emit.tensor(op.getUpdates());
  Tensor starts = toIndex(emit.tensor(op.getStarts()));
  mlir::Type i64 = starts.getElementType();
  int64_t axis = Axes::only(op.getAxis()).resolve(cache).front();
  Sizes sizes = cache.getSizes();
  Size room = std::exchange(sizes[axis], updates.getSize(axis));
  Tensor limit = emit.fromSize(room, i64);
  // Either keeps the sum with a step from overflowing.
  starts = op.getCircular() ? floorMod(starts, limit) : min(starts, limit);

  Size heads = product(llvm::ArrayRef(sizes).slice(1, axis - 1));
  Tensor step = emit.iota(i64, {sizes[0], heads, sizes[axis]}, 2);
  Tensor place = step + along(step, 0, starts);
  place = op.getCircular() ? place % limit : place;
  Tensor sequence = reshape(emit.iota(i64, {sizes[0] * heads}, 0), {sizes[0], heads, 1});
  Tensor row = sequence * limit + place;
  row = flatten(select(isWithin(place, room), row, -1));
  Tensor rows = joinAxes(cache, 0, axis + 1);
  updates = joinAxes(exactly(sizes, updates), 0, axis + 1);
  return reshape(scatter(std::nullopt, rows, row, updates), cache.getSizes());
}

/// Gives the products (M, S, N) of the input, the weights as (G, K, N), and the groups.
using GroupMultiplier =
    llvm::function_ref<Tensor(GroupedMatMulOp op, Tensor x, Tensor weights, Tensor groups)>;

static Expansion multiplyByGroups(GroupedMatMulOp op, Emitter &emit, GroupMultiplier multiplier) {
  Tensor x = getFactor(op, op.getInput(), emit), weights = getFactor(op, op.getWeights(), emit);
  weights = op.getTransposed() ? swapAxes(weights, 1, 2) : weights;
  Tensor groups = exactly(x.getSize(0), toIndex(emit.tensor(op.getGroups())));
  Tensor y = multiplier(op, x, weights, groups);
  if (Tensor bias = promote(op, op.getBias(), emit))
    y = y + gather(exactly({weights.getSize(0), weights.getSize(2)}, bias), groups, 0);
  return emit.narrow(select(insertAxis(isWithin(groups, weights.getSize(0)), 2), y, 0));
}

// Every row meets every group, in one matrix product. That wastes arithmetic, but reads each
// weight once.
static Expansion expandGroupedByAllGroups(GroupedMatMulOp op, Emitter &emit) {
  ShapeRef choices = tensorType(op.getGroups()).getShape();
  int64_t count = tensorType(op.getWeights()).getDimSize(0);
  constexpr int64_t maxWaste = 8;
  if (mlir::ShapedType::isDynamicShape({choices[0], choices[1], count}) ||
      choices[0] * choices[1] < 2 * count || count > maxWaste * choices[1])
    return emit.decline("the rows are not known to use each group often");
  return multiplyByGroups(
      op, emit, [&](GroupedMatMulOp op, Tensor x, Tensor weights, Tensor groups) {
        Tensor all = joinAxes(multiply(op, emit, x, weights), 0, 2);
        Tensor first = groups * x.getShape().front();
        return gather(all, first + indexAlong(groups, 0, groups.getElementType()), 0);
      });
}

// Each choice reads its own matrix, within the sum.
static Expansion expandGroupedByGather(GroupedMatMulOp op, Emitter &emit) {
  return multiplyByGroups(
      op, emit, [&](GroupedMatMulOp op, Tensor x, Tensor weights, Tensor groups) {
        Size depth = x.getBuilder().sameSize(x.getSize(1), weights.getSize(1));
        Tensor rows = cast(reshape(x, {x.getSize(0), 1, depth, 1}), getComputeType(op, emit));
        // Gathering from the stored weights spares a transposed copy of them all.
        Tensor chosen = gather(x.getBuilder().tensor(op.getWeights()), groups, 0);
        chosen = op.getTransposed() ? swapAxes(chosen, 2, 3) : chosen;
        Tensor terms = rows * cast(chosen, getComputeType(op, emit));
        return dropAxes(reduceSum(terms, Axes::only(2)), Axes::only(2));
      });
}

void gk::addSequenceExpanders(ExpanderRegistry &registry) {
  registry.add("scan", expandCumProd);
  registry.add("blocks", expandLogCumSumExp);
  registry.add("gather", expandReverseSequence);
  registry.add("scatter", expandUpdateCache);
  registry.add("all-groups", expandGroupedByAllGroups);
  registry.add("gather", expandGroupedByGather);
}

// Expanders that lower an op's rank, by merging neighbouring axes that it treats alike.
// Where nothing merges, some split the op into steps on one axis each, which then do.

#include "../Views.h"
#include "Expand/Target/Profile.h"
#include "Expanders.h"

#include "gk/Dialect/BitOps.h"

using namespace gk;
using llvm::ArrayRef;
using llvm::SmallVector;

namespace {

/// The kind of an axis that merges with no other.
constexpr int64_t apart = -1;

/// Splits a tensor's axes into runs of neighbours of one kind.
class Runs {
public:
  explicit Runs(ArrayRef<int64_t> kinds) : rank(std::ssize(kinds)) {
    for (int64_t axis = 0; axis < rank; ++axis)
      if (axis == 0 || kinds[axis] == apart || kinds[axis] != kinds[axis - 1])
        starts.push_back(axis);
  }

  /// Merges the axes that an op does not touch.
  static Runs around(Tensor x, llvm::function_ref<bool(int64_t)> isTouched) {
    return Runs(llvm::map_to_vector(llvm::seq(x.getRank()),
                                    [&](int64_t axis) { return isTouched(axis) ? apart : 0; }));
  }
  static Runs around(Tensor x, int64_t touched) {
    return around(x, [&](int64_t axis) { return axis == touched; });
  }

  bool mergesAny() const { return std::ssize(starts) < rank; }
  int64_t find(int64_t axis) const { return llvm::upper_bound(starts, axis) - starts.begin() - 1; }
  /// The value for the first axis of each run.
  template <typename T>
  SmallVector<T, 6> sample(ArrayRef<T> values) const {
    return pick(values, starts);
  }

  Sizes merge(ArrayRef<Size> sizes) const {
    Sizes merged;
    for (auto [run, start] : llvm::enumerate(starts))
      merged.push_back(product(sizes.slice(start, getLength(run))));
    return merged;
  }
  Tensor merge(Tensor x) const { return reshape(x, merge(alignSizes(x, rank))); }

  /// Splits `y` again: a run of several axes takes its sizes from `x`, and any other from `y`.
  Tensor split(Tensor y, Tensor x) const {
    Sizes sizes = x.getSizes();
    for (auto [run, start] : llvm::enumerate(starts))
      if (getLength(run) == 1)
        sizes[start] = y.getSize(static_cast<int64_t>(run));
    return reshape(y, sizes);
  }

private:
  int64_t getLength(size_t run) const {
    return (run + 1 < starts.size() ? starts[run + 1] : rank) - starts[run];
  }

  int64_t rank;
  SmallVector<int64_t> starts;
};

} // namespace

static Expansion declineMerging(Emitter &emit) {
  return emit.decline("no neighbouring axes can merge");
}

/// Lets the axes where `sizes` is 1 join a neighbour, whatever its kind.
static void absorbUnitAxes(llvm::MutableArrayRef<int64_t> kinds, ArrayRef<Size> sizes) {
  auto isUnit = [](Size size) { return size.getStatic() == 1; };
  size_t first = llvm::find_if_not(sizes, isUnit) - sizes.begin();
  for (size_t axis = 0; axis < kinds.size(); ++axis)
    if (isUnit(sizes[axis]) && first < kinds.size())
      kinds[axis] = kinds[axis < first ? first : axis - 1];
}

/// Runs along which each of `sources` either repeats or does not, in a broadcast to `target`.
static Runs findBroadcastRuns(ArrayRef<Tensor> sources, ArrayRef<Size> target) {
  SmallVector<int64_t> kinds(target.size());
  for (auto [index, source] : llvm::enumerate(sources)) {
    Sizes sizes = alignSizes(source, target.size());
    // `apart` has every bit set, so it lasts.
    for (int64_t axis : findRepeatedAxes(source, target))
      kinds[axis] |= sizes[axis].getStatic() == 1 ? int64_t(1) << index : apart;
  }
  absorbUnitAxes(kinds, target);
  return Runs(kinds);
}

// Where it can, merges within the operands' broadcasts, which then still feed the op directly.
static Expansion mergeElementwise(mlir::Operation *op, Emitter &emit) {
  SmallVector<Tensor> operands, sources;
  for (mlir::Value operand : op->getOperands()) {
    auto broadcast = operand.getDefiningOp<BroadcastToOp>();
    operands.push_back(emit.tensor(operand));
    sources.push_back(broadcast ? emit.tensor(broadcast.getInput()) : operands.back());
  }
  auto first = op->getOperand(0).getDefiningOp<BroadcastToOp>();
  Sizes sizes = first ? getResultSizes(emit, first) : operands[0].getSizes();
  Runs runs = findBroadcastRuns(sources, sizes);
  if (!runs.mergesAny()) {
    runs = Runs(SmallVector<int64_t>(sizes.size()));
    sources = operands;
  }
  if (!runs.mergesAny())
    return declineMerging(emit);

  Sizes merged = runs.merge(sizes);
  auto values = llvm::map_to_vector(
      sources, [&](Tensor source) { return broadcastTo(runs.merge(source), merged).getValue(); });
  return reshape(cloneElementwise(emit, op, values), sizes);
}

static Tensor broadcastMerged(Tensor x, ArrayRef<Size> target) {
  Runs runs = findBroadcastRuns(x, target);
  Tensor merged = runs.merge(x);
  return reshape(broadcastTo(merged, runs.merge(target)), target);
}

static Expansion mergeBroadcast(BroadcastToOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes target = getResultSizes(emit, op);
  if (findBroadcastRuns(x, target).mergesAny())
    return broadcastMerged(x, target);
  SmallVector<int64_t> repeated = findRepeatedAxes(x, target);
  if (repeated.size() < 2)
    return declineMerging(emit);
  Sizes sizes = alignSizes(x, target.size());
  for (int64_t axis : llvm::reverse(repeated)) {
    sizes[axis] = target[axis];
    x = broadcastMerged(x, sizes);
  }
  return x;
}

/// Drops axes of size 1, and merges those that are neighbours before and after. Gives a null tensor
/// if that leaves the rank as it is.
static Tensor transposeMerged(Tensor x, ArrayRef<int64_t> permutation) {
  SmallVector<int64_t> moved =
      llvm::filter_to_vector<6>(permutation, [&](int64_t axis) { return x.getShape()[axis] != 1; });
  SmallVector<int64_t> kept = moved, shifts(moved.size());
  llvm::sort(kept);
  for (auto [place, axis] : llvm::enumerate(moved)) {
    axis = llvm::find(kept, axis) - kept.begin();
    shifts[axis] = x.getRank() + static_cast<int64_t>(place) - axis;
  }
  Runs runs(shifts);
  if (!runs.mergesAny() && std::ssize(kept) == x.getRank())
    return {};

  auto order = llvm::map_to_vector(moved, [&](int64_t axis) { return runs.find(axis); });
  order.erase(llvm::unique(order), order.end());
  Sizes sizes = x.getSizes();
  Tensor merged = reshape(x, runs.merge(pick<Size>(sizes, kept)));
  return reshape(transpose(merged, order), pick<Size>(sizes, permutation));
}

static Expansion mergeTranspose(TransposeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (Tensor merged = transposeMerged(x, op.getPermutation()))
    return merged;
  // Moving one axis forward merges to rank 4 at most.
  if (x.getRank() <= 4)
    return declineMerging(emit);
  SmallVector<int64_t> order = Axes::all().resolve(x);
  for (auto [place, wanted] : llvm::enumerate(op.getPermutation())) {
    int64_t from = llvm::find(order, wanted) - order.begin();
    SmallVector<int64_t> step = Axes::all().resolve(x);
    std::rotate(step.begin() + place, step.begin() + from, step.begin() + from + 1);
    order = pick<int64_t>(order, step);
    x = transposeMerged(x, step);
  }
  return x;
}

static Expansion mergeReduce(ReduceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes sizes = x.getSizes(), result = sizes;
  SmallVector<int64_t> isReduced(x.getRank());
  for (int64_t axis : op.getAxes()) {
    isReduced[axis] = 1;
    result[axis] = 1;
  }
  absorbUnitAxes(isReduced, sizes);
  if (Runs runs(isReduced); runs.mergesAny()) {
    SmallVector<int64_t> axes;
    for (auto [run, reduces] : llvm::enumerate(runs.sample<int64_t>(isReduced)))
      if (reduces)
        axes.push_back(static_cast<int64_t>(run));
    return reshape(reduce(op.getCombiner(), runs.merge(x), Axes::of(axes)), result);
  }
  if (op.getAxes().size() < 2)
    return declineMerging(emit);
  x = emit.widen(op.getInput());
  for (int64_t axis : llvm::reverse(op.getAxes()))
    x = reduce(op.getCombiner(), x, Axes::only(axis));
  return emit.narrow(x);
}

static Expansion mergeScan(ScanOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Runs runs = Runs::around(x, op.getAxis());
  if (!runs.mergesAny())
    return declineMerging(emit);
  return runs.split(scan(op.getCombiner(), runs.merge(x), runs.find(op.getAxis())), x);
}

static Expansion mergeMatMul(MatMulOp op, Emitter &emit) {
  Tensor lhs = emit.tensor(op.getLhs());
  Runs runs = Runs::around(lhs, [&](int64_t axis) { return axis >= lhs.getRank() - 2; });
  if (!runs.mergesAny())
    return declineMerging(emit);
  Tensor merged = runs.merge(lhs);
  return runs.split(
      matmul(merged, runs.merge(emit.tensor(op.getRhs())), op.getType().getElementType()), lhs);
}

static Expansion mergeSlice(SliceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes starts = mixSizes(emit, op.getStarts(), op.getDynamicStarts());
  Sizes sizes = getResultSizes(emit, op);
  Runs runs = Runs::around(x, [&](int64_t axis) {
    return op.getStarts()[axis] != 0 || op.getSteps()[axis] != 1 ||
           !sizes[axis].isKnownToEqual(x.getSize(axis));
  });
  if (!runs.mergesAny())
    return declineMerging(emit);
  Sizes merged = runs.merge(sizes);
  return reshape(
      slice(runs.merge(x), runs.sample<Size>(starts), merged, runs.sample(op.getSteps())), sizes);
}

static Expansion mergeTile(TileOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes repeats = mixSizes(emit, op.getRepeats(), op.getDynamicRepeats());
  Runs runs = Runs::around(x, [&](int64_t axis) { return op.getRepeats()[axis] != 1; });
  if (runs.mergesAny())
    return runs.split(tile(runs.merge(x), runs.sample<Size>(repeats)), x);
  if (x.getRank() - llvm::count(op.getRepeats(), 1) < 2)
    return declineMerging(emit);
  for (int64_t axis = x.getRank() - 1; axis >= 0; --axis) {
    Sizes step(x.getRank(), 1);
    step[axis] = repeats[axis];
    x = tile(x, step);
  }
  return x;
}

static Expansion mergePad(PadOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Runs runs = Runs::around(
      x, [&](int64_t axis) { return op.getLow()[axis] != 0 || op.getHigh()[axis] != 0; });
  if (!runs.mergesAny())
    return declineMerging(emit);
  return runs.split(pad(runs.merge(x), emit.tensor(op.getPadding()), runs.sample(op.getLow()),
                        runs.sample(op.getHigh())),
                    x);
}

static Expansion mergeConcat(ConcatOp op, Emitter &emit) {
  Tensor first = emit.tensor(op.getInputs().front());
  Runs runs = Runs::around(first, op.getAxis());
  if (!runs.mergesAny())
    return declineMerging(emit);
  auto parts = llvm::map_to_vector(op.getInputs(),
                                   [&](mlir::Value part) { return runs.merge(emit.tensor(part)); });
  return runs.split(concat(parts, runs.find(op.getAxis())), first);
}

static Expansion mergeIota(IotaOp op, Emitter &emit) {
  Sizes sizes = getResultSizes(emit, op);
  SmallVector<int64_t> kinds(sizes.size());
  kinds[op.getAxis()] = apart;
  Runs runs(kinds);
  if (!runs.mergesAny())
    return declineMerging(emit);
  return reshape(
      emit.iota(op.getType().getElementType(), runs.merge(sizes), runs.find(op.getAxis())), sizes);
}

/// The sizes of `x`, with `others` in the place of `axis`.
static Sizes replaceAxis(Tensor x, int64_t axis, ArrayRef<Size> others) {
  Sizes sizes = x.getSizes();
  sizes.insert(sizes.erase(sizes.begin() + axis), others.begin(), others.end());
  return sizes;
}

static Expansion mergeGather(GatherOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), indices = emit.tensor(op.getIndices());
  Runs runs = Runs::around(x, op.getAxis());
  if (!runs.mergesAny() && indices.getRank() <= 1)
    return declineMerging(emit);
  Sizes sizes = indices.getSizes();
  Tensor list = reshape(indices, product(sizes));
  Tensor y = gather(runs.merge(x), list, runs.find(op.getAxis()));
  return reshape(y, replaceAxis(x, op.getAxis(), sizes));
}

static Expansion mergeWindows(WindowsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Runs runs = Runs::around(x, op.getAxis());
  if (!runs.mergesAny())
    return declineMerging(emit);
  int64_t axis = runs.find(op.getAxis());
  Tensor y = windows(runs.merge(x), axis, op.getSize(), op.getStride(), op.getDilation());
  return reshape(y, replaceAxis(x, op.getAxis(), {y.getSize(axis), op.getSize()}));
}

static Expansion mergeScatter(ScatterOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Runs runs = Runs::around(x, 0);
  if (!runs.mergesAny())
    return declineMerging(emit);
  Tensor updates = runs.merge(emit.tensor(op.getUpdates()));
  return runs.split(scatter(op.getCombiner(), runs.merge(x), emit.tensor(op.getIndices()), updates),
                    x);
}

template <typename... Ops>
static void addForElementwise(ExpanderRegistry &registry) {
  for (llvm::StringRef name : {llvm::StringRef(Ops::getOperationName())...})
    registry.add(name, mergedAxesExpander, mergeElementwise);
}

void gk::addMergedAxesExpanders(ExpanderRegistry &registry) {
  addForElementwise<
#define GET_OP_LIST
#include "gk/Dialect/ElementwiseOps.cpp.inc"
      >(registry);
  addForElementwise<BitcastOp>(registry);
  registry.add(mergedAxesExpander, mergeBroadcast);
  registry.add(mergedAxesExpander, mergeTranspose);
  registry.add(mergedAxesExpander, mergeReduce);
  registry.add(mergedAxesExpander, mergeScan);
  registry.add(mergedAxesExpander, mergeMatMul);
  registry.add(mergedAxesExpander, mergeSlice);
  registry.add(mergedAxesExpander, mergeTile);
  registry.add(mergedAxesExpander, mergePad);
  registry.add(mergedAxesExpander, mergeConcat);
  registry.add(mergedAxesExpander, mergeIota);
  registry.add(mergedAxesExpander, mergeGather);
  registry.add(mergedAxesExpander, mergeWindows);
  registry.add(mergedAxesExpander, mergeScatter);
}

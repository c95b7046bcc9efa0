// Expanders for the ops that cut, join and fill tensors.

#include "../Views.h"
#include "Expanders.h"
#include "Formulas.h"
#include "Taps.h"

#include "gk/Dialect/LayoutOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace gk;

/// x[begin:end:step] along one axis.
static Tensor sliceAsPython(Tensor x, int64_t axis, int64_t begin, int64_t end, int64_t step) {
  // No axis is longer than this, and sums of such numbers do not overflow.
  constexpr int64_t huge = int64_t(1) << 57;
  if ((begin == 0 || begin <= -huge) && end >= huge && step == 1)
    return x;
  step = std::clamp(step, -huge, huge);
  Size size = x.getSize(axis), lowest = step > 0 ? 0 : -1;
  auto resolve = [&](int64_t bound) {
    return bound < 0 ? max(size + std::max(bound, -huge), lowest) : min(bound, size + lowest);
  };
  Size start = resolve(begin);
  Size count = max((resolve(end) - start + (step > 0 ? step - 1 : step + 1)) / step, 0);
  bool stepMatters = !count.isStatic() || count.getStatic() > 1;
  return sliceAxis(x, axis, max(start, 0), count, stepMatters ? step : 1);
}

static Expansion expandStridedSlice(StridedSliceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    x = sliceAsPython(x, axis, op.getBegins()[axis], op.getEnds()[axis], op.getSteps()[axis]);
  return x;
}

static Expansion expandSplit(SplitOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  int64_t count = op.getNumResults();
  Size whole = x.getSize(op.getAxis());
  Size size = emit.sameSize(whole, whole / count * count) / count;
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t piece) {
    return sliceAxis(x, op.getAxis(), size * piece, size);
  });
}

static Expansion expandStack(StackOp op, Emitter &emit) {
  auto slices = llvm::map_to_vector(op.getInputs(), [&](mlir::Value input) {
    return insertAxis(emit.tensor(input), op.getAxis());
  });
  return concat(slices, op.getAxis());
}

static Expansion expandFlatten(FlattenOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return reshape(x, {countAlong(x, Axes::before(op.getAxis())),
                     countAlong(x, Axes::startingAt(op.getAxis()))});
}

static Expansion expandFillLike(FillLikeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return emit.fill(op.getValue(), x.getElementType(), x.getSizes());
}

static Expansion expandOneHot(OneHotOp op, Emitter &emit) {
  Tensor ids = insertAxis(emit.tensor(op.getIndices()), op.getAxis());
  Sizes sizes = ids.getSizes();
  *(op.getAxis() < 0 ? sizes.end() + op.getAxis() : sizes.begin() + op.getAxis()) = op.getDepth();
  // An unsigned index that wraps becomes negative, and still matches nothing.
  mlir::Type counter = getElementBytes(ids.getElementType()) < 8
                           ? getCounterType(emit, op.getDepth())
                           : emit.getOpBuilder().getI64Type();
  Tensor places = emit.iota(counter, sizes, op.getAxis());
  Tensor on = reshape(emit.tensor(op.getOn()), {}), off = reshape(emit.tensor(op.getOff()), {});
  return select(equal(cast(ids, counter), places), on, off);
}

/// column - row, in the last two axes of `x`.
static Tensor getDiagonals(Tensor x) {
  mlir::Type index = x.getBuilder().getOpBuilder().getI64Type();
  Tensor columns = indexAlong(x, -1, index);
  return columns - indexAlong(x, -2, index);
}

static Expansion expandEyeLike(EyeLikeOp op, Emitter &emit) {
  return emit.narrow(equal(getDiagonals(emit.tensor(op.getInput())), op.getDiagonal()));
}

static Expansion expandTriangle(TriangleOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Operand limit = op.getDiagonal() ? Operand(reshape(emit.tensor(op.getDiagonal()), {})) : 0;
  Tensor diagonals = getDiagonals(x);
  return select(op.getUpper() ? diagonals >= limit : diagonals <= limit, x, 0);
}

/// The index in [0, size) whose element gk.extend puts at `place`.
static Tensor foldIntoAxis(llvm::StringRef mode, Tensor place, Tensor size) {
  if (mode == "edge")
    return clamp(place, 0, size - 1);
  if (mode == "wrap")
    return floorMod(place, size);
  Tensor period = (size - 1) * 2;
  Tensor phase = abs(place) % period;
  return min(phase, period - phase);
}

static Tensor extendAxis(Tensor x, int64_t axis, llvm::StringRef mode, Size low, Size high) {
  if (low.getStatic() == 0 && high.getStatic() == 0)
    return x;
  Builder &emit = x.getBuilder();
  mlir::Type index = emit.getOpBuilder().getI64Type();
  Size size = x.getSize(axis);
  Tensor places = emit.iota(index, size + low + high, 0);
  places = places - emit.fromSize(low, index);
  return gather(x, foldIntoAxis(mode, places, emit.fromSize(size, index)), axis);
}

static Expansion expandExtend(ExtendOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  for (auto [axis, low, high] : llvm::zip(llvm::seq(x.getRank()), op.getLow(), op.getHigh()))
    x = extendAxis(x, axis, op.getMode(), low, high);
  return x;
}

static Tensor surroundAxis(Tensor x, int64_t axis, Tensor padding, Size low, Size high) {
  llvm::SmallVector<Tensor> parts{x};
  Sizes sizes = x.getSizes();
  for (bool isLow : {true, false}) {
    sizes[axis] = isLow ? low : high;
    if (sizes[axis].getStatic() != 0)
      parts.insert(isLow ? parts.begin() : parts.end(), broadcastTo(padding, sizes));
  }
  return concat(parts, axis);
}

static Expansion expandDynamicPad(DynamicPadOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), padding = emit.tensor(op.getPadding());
  Sizes lows = fillInSizes(emit, op.getLow(), op.getDynamicLow());
  Sizes highs = fillInSizes(emit, op.getHigh(), op.getDynamicHigh());
  for (auto [axis, low, high] : llvm::zip_equal(llvm::seq(x.getRank()), lows, highs)) {
    if (low.getStatic() == 0 && high.getStatic() == 0)
      continue;
    Size size = x.getSize(axis), count = size + low + high;
    Size before = max(low, 0), after = max(high, 0), start = before - low;
    if (padding) {
      x = sliceAxis(surroundAxis(x, axis, padding, before, after), axis, start, count);
      continue;
    }
    Size kept = count - before - after;
    x = sliceAxis(x, axis, start, emit.sameSize(kept, max(kept, min(count, 1))));
    x = extendAxis(x, axis, op.getMode(), before, after);
  }
  return x;
}

// Both ops permute the axes (N, C, H, i, W, j), where i and j run within a block.
static Shape getDeepOrder(bool channelsFirst) {
  return channelsFirst ? Shape{0, 1, 3, 5, 2, 4} : Shape{0, 3, 5, 1, 2, 4};
}

static Expansion expandDepthToSpace(DepthToSpaceOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Size block = op.getBlock(), channels = x.getSize(1) / (block * block);
  Sizes parts{x.getSize(0), channels, x.getSize(2), block, x.getSize(3), block};
  Shape order = getDeepOrder(op.getChannelsFirst());
  x = transpose(reshape(x, pick<Size>(parts, order)), mlir::invertPermutationVector(order));
  return joinAxes(joinAxes(x, 4, 6), 2, 4);
}

static Expansion expandSpaceToDepth(SpaceToDepthOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Size block = op.getBlock();
  x = reshape(
      x, {x.getSize(0), x.getSize(1), x.getSize(2) / block, block, x.getSize(3) / block, block});
  return joinAxes(transpose(x, getDeepOrder(op.getChannelsFirst())), 1, 4);
}

void gk::addLayoutExpanders(ExpanderRegistry &registry) {
  registry.add("slice", expandStridedSlice);
  registry.add("slice", expandSplit);
  registry.add("concat", expandStack);
  registry.add("reshape", expandFlatten);
  registry.add("constant", expandFillLike);
  registry.add("compare", expandOneHot);
  registry.add("compare", expandEyeLike);
  registry.add("select", expandTriangle);
  registry.add("gather", expandExtend);
  registry.add("axes", expandDynamicPad);
  registry.add("transpose", expandDepthToSpace);
  registry.add("transpose", expandSpaceToDepth);
}

// Expanders for the ops that cut, join and fill tensors.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/LayoutOps.h"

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

void gk::addLayoutExpanders(ExpanderRegistry &registry) {
  registry.add("slice", expandStridedSlice);
  registry.add("slice", expandSplit);
  registry.add("concat", expandStack);
  registry.add("reshape", expandFlatten);
  registry.add("constant", expandFillLike);
  registry.add("compare", expandOneHot);
}

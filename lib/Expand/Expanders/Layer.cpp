// Expanders for the layers.

#include "Expanders.h"
#include "Formulas.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/LayerOps.h"

using namespace gk;

static Expansion expandDense(DenseOp op, Emitter &emit) {
  Tensor a = getFactor(op, op.getLhs(), emit), b = getFactor(op, op.getRhs(), emit);
  a = op.getTransposeLhs() ? swapAxes(a, -2, -1) : a;
  b = op.getTransposeRhs() ? swapAxes(b, -2, -1) : b;
  Tensor y = multiply(op, emit, a, b);
  return emit.narrow(op.getBias() ? y + like(y, promote(op, op.getBias(), emit)) : y);
}

/// The sums of a convolution, as `element`s.
using Convolver = Tensor (*)(ConvOp op, Tensor x, Tensor filter, mlir::Type element);

static Tensor convolve(ConvOp op, Tensor x, Tensor filter, mlir::Type element) {
  return createSized<ConvolveOp>(x, element, x.getValue(), filter.getValue(), op.getStrides(),
                                 op.getDilations(), op.getGroups());
}

// For each group, the filter (O, C * window) times the input's patches (C * window, positions).
// Those are only a view, which fusion folds into the product's loads.
template <typename Op>
static Tensor multiplyWindows(Op op, Tensor x, Tensor filter, mlir::Type element) {
  int64_t rank = x.getRank();
  Size groups = op.getGroups(), outputs = filter.getSize(0);
  x = slide(x, filter.getShape().drop_front(2), op.getStrides(), op.getDilations());
  Sizes sizes = x.getSizes();
  sizes.erase(sizes.begin() + 2, sizes.begin() + rank);
  sizes[1] = outputs;
  x = splitAxis(x, 1, {groups, filter.getSize(1)});
  Tensor patches = joinAxes(joinAxes(x, rank + 1, x.getRank()), 2, rank + 1);
  Tensor weights = splitAxis(joinAxes(filter, 1, rank), 0, {groups, outputs / groups});
  return reshape(matmul(weights, patches, element), sizes);
}

static Expansion padAndAddBias(ConvOp op, Emitter &emit, Convolver sum) {
  Tensor x = getFactor(op, op.getInput(), emit), filter = getFactor(op, op.getFilter(), emit);
  Tensor y = sum(op, padSpace(x, 0, op.getLow(), op.getHigh()), filter, getComputeType(op, emit));
  return emit.narrow(op.getBias() ? y + along(y, 1, promote(op, op.getBias(), emit)) : y);
}

static Expansion expandConvByPrimitive(ConvOp op, Emitter &emit) {
  if (op.getGroups() > 1 && !op.getFilter().getType().hasStaticShape())
    return emit.decline("with several groups, gk.convolve needs a static filter");
  return padAndAddBias(op, emit, convolve);
}

static Expansion expandConvByWindows(ConvOp op, Emitter &emit) {
  return padAndAddBias(op, emit, multiplyWindows);
}

static Expansion expandConvolve(ConvolveOp op, Emitter &emit) {
  return multiplyWindows(op, emit.tensor(op.getInput()), emit.tensor(op.getFilter()),
                         op.getType().getElementType());
}

/// `cos` or `sin`, in a shape that broadcasts to that of `x` with R features.
static Tensor getAngles(RotaryEmbeddingOp op, Emitter &emit, mlir::Value table) {
  Tensor x = emit.tensor(op.getInput()), angles = promote(op, table, emit);
  if (op.getPositions())
    angles = gather(angles, emit.tensor(op.getPositions()), 0);
  Sizes sizes{x.getSize(0), x.getSize(3 - op.getHeadAxis()), angles.getSize(-1)};
  return insertAxis(broadcastTo(angles, sizes), op.getHeadAxis());
}

/// Calls `rotate` on the paired features, with the cosines and sines, and keeps the other features.
static Expansion rotatePairs(RotaryEmbeddingOp op, Emitter &emit,
                             llvm::function_ref<Tensor(Tensor, Tensor, Tensor)> rotate) {
  Tensor x = promote(op, op.getInput(), emit);
  Tensor cos = getAngles(op, emit, op.getCos()), sin = getAngles(op, emit, op.getSin());
  Size paired = 2 * cos.getSize(-1), rest = x.getSize(-1) - paired;
  Tensor y = cast(rotate(sliceAxis(x, -1, 0, paired), cos, sin), op.getType().getElementType());
  if (rest.getStatic() == 0)
    return y;
  Tensor tail = sliceAxis(emit.tensor(op.getInput()), -1, paired, rest);
  return concat({y, cast(tail, y.getElementType())}, -1);
}

// (a, b) cos + (b, a) (-sin, sin), on an axis of size 2 that a slice reverses: no concat is needed.
static Expansion expandRotaryBySwap(RotaryEmbeddingOp op, Emitter &emit) {
  return rotatePairs(op, emit, [&](Tensor x, Tensor cos, Tensor sin) {
    int64_t axis = op.getInterleaved() ? -1 : -2;
    Size pairs = cos.getSize(-1);
    Tensor both = splitAxis(x, 3, op.getInterleaved() ? Sizes{pairs, 2} : Sizes{2, pairs});
    Tensor sign = indexAlong(both, axis, x.getElementType()) * 2 - 1;
    Tensor straight = both * insertAxis(cos, axis);
    Tensor signedSin = insertAxis(sin, axis) * sign;
    return joinAxes(straight + sliceAxis(both, axis, 1, 2, -1) * signedSin, 3, 5);
  });
}

// For targets without an iota or reversed slices.
static Expansion expandRotaryByConcat(RotaryEmbeddingOp op, Emitter &emit) {
  return rotatePairs(op, emit, [&](Tensor x, Tensor cos, Tensor sin) {
    Size pairs = cos.getSize(-1);
    int64_t step = op.getInterleaved() ? 2 : 1;
    Tensor a = sliceAxis(x, -1, 0, pairs, step);
    Tensor b = sliceAxis(x, -1, op.getInterleaved() ? 1 : pairs, pairs, step);
    Tensor first = a * cos, second = a * sin;
    first = first - b * sin;
    second = second + b * cos;
    if (!op.getInterleaved())
      return concat({first, second}, -1);
    return joinAxes(concat({insertAxis(first, -1), insertAxis(second, -1)}, -1), 3, 5);
  });
}

void gk::addLayerExpanders(ExpanderRegistry &registry) {
  registry.add("matmul", expandDense);
  registry.add("convolve", expandConvByPrimitive);
  registry.add("windows", expandConvByWindows);
  registry.add("windows", expandConvolve);
  registry.add("swap", expandRotaryBySwap);
  registry.add("concat", expandRotaryByConcat);
}

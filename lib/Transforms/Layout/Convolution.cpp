// Vectors run along the result's channels, so no size of the image leaves lanes idle.

#include "Convolution.h"

#include "Expand/Expanders/Formulas.h"

using namespace mlir;
using namespace gk;

static bool isDepthwise(ConvolveOp op) {
  ShapeRef filter = op.getFilter().getType().getShape();
  return filter[1] == 1 && filter[0] == op.getGroups();
}

/// Whether it is stored data, which can be put in any order at compile time.
static bool isStored(Value filter) {
  Operation *op = filter.getDefiningOp();
  while (op && (isView(op) || isa<CastOp>(op)))
    op = op->getOperand(0).getDefiningOp();
  return isa_and_present<ConstantOp>(op);
}

bool gk::gainsByChannelsLast(ConvolveOp op, bool isInputLast) {
  constexpr int64_t leastChannels = 8;
  RankedTensorType filter = op.getFilter().getType();
  if (!isStored(op.getFilter()) || !filter.hasStaticShape() || filter.getRank() == 2 ||
      op.getInput().getType().isDynamicDim(1))
    return false;
  if (isDepthwise(op))
    return isInputLast && op.getGroups() >= leastChannels;
  return filter.getDimSize(0) / op.getGroups() >= leastChannels;
}

/// (N, space..., C) as (N, positions..., window..., C).
static Tensor slideWindows(ConvolveOp op, Tensor x) {
  Shape order{0}, taps;
  for (auto [size, stride, dilation] : llvm::zip_equal(
           op.getFilter().getType().getShape().drop_front(2), op.getStrides(), op.getDilations())) {
    int64_t axis = 1 + 2 * std::ssize(taps);
    x = windows(x, axis, size, stride, dilation);
    order.push_back(axis);
    taps.push_back(axis + 1);
  }
  order.append(taps);
  order.push_back(x.getRank() - 1);
  return transpose(x, order);
}

static Tensor moveAxis(Tensor x, int64_t from, int64_t to) {
  auto order = llvm::to_vector(llvm::seq(x.getRank()));
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(x, order);
}

// y[n, p, c] = sum over k of patches[n, p, k, c] * filter[c, k].
static Tensor weighWindows(Tensor patches, Tensor filter, Type element) {
  int64_t rank = filter.getRank() - 2;
  Type wide =
      element.isF16() || element.isBF16() ? Float32Type::get(element.getContext()) : element;
  Type filterType = filter.getElementType();
  // A cast of a weight stays in the graph, and so would the transpose after it.
  if (auto widened = filter.getValue().getDefiningOp<CastOp>(); widened && wide.isInteger())
    filter = filter.getBuilder().tensor(widened.getInput());
  Tensor weights = cast(cast(moveAxis(dropAxes(filter, Axes::only(1)), 0, rank), filterType), wide);
  Axes window = Axes::of(llvm::to_vector(llvm::seq(rank + 1, 2 * rank + 1)));
  return cast(dropAxes(reduceSum(cast(patches, wide) * weights, window), window), element);
}

// For each group, the patches (positions, terms) times the filter (terms, O / groups). The terms
// come in the order in which the input has them in memory.
static Tensor multiplyPatches(Tensor patches, Tensor filter, int64_t groups, bool isInputLast,
                              Type element) {
  int64_t last = patches.getRank() - 1, firstTap = last - (filter.getRank() - 2);
  Sizes sizes(ArrayRef(patches.getSizes()).take_front(firstTap));
  Size outputs = filter.getSize(0);
  patches = moveAxis(splitAxis(patches, last, {groups, filter.getSize(1)}), last, firstTap);
  if (isInputLast)
    filter = moveAxis(filter, 1, filter.getRank() - 1);
  else
    patches = moveAxis(patches, last + 1, firstTap + 1);
  patches = joinAxes(joinAxes(patches, firstTap + 1, last + 2), 0, firstTap);
  filter = splitAxis(joinAxes(filter, 1, filter.getRank()), 0, {groups, outputs / groups});
  filter = swapAxes(filter, 1, 2);
  // With the groups as a batch within each position, the result has the order that is wanted.
  Tensor y = groups == 1 ? matmul(dropAxes(patches, Axes::only(1)), dropAxes(filter, Axes::only(0)),
                                  element)
                         : matmul(insertAxis(patches, 2), filter, element);
  sizes.push_back(outputs);
  return reshape(y, sizes);
}

Tensor gk::convolveChannelsLast(ConvolveOp op, Tensor x, bool isInputLast) {
  Tensor patches = slideWindows(op, x), filter = x.getBuilder().tensor(op.getFilter());
  Type element = op.getType().getElementType();
  return isDepthwise(op) ? weighWindows(patches, filter, element)
                         : multiplyPatches(patches, filter, op.getGroups(), isInputLast, element);
}

// The composites that cut, join or create tensors.

#include "Formulas.h"
#include "gk/Dialect/LayoutOps.h"

namespace gk::interpreter {

/// x[begin:end:step] along one axis, as Python has it.
static Dense sliceLikePython(const Dense &x, int64_t axis, int64_t begin, int64_t end,
                             int64_t step) {
  int64_t size = x.size(axis), lowest = step > 0 ? 0 : -1;
  auto resolve = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, lowest + size);
  };
  int64_t span = resolve(end) - resolve(begin), sign = step > 0 ? 1 : -1;
  return slice(x, axis, resolve(begin), span * sign > 0 ? (span - sign) / step + 1 : 0, step);
}

static Results evaluateSplit(SplitOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t count = op.getNumResults(), length = x.size(op.getAxis());
  if (length % count != 0)
    throw Refusal("the number of pieces must divide the size: {0} and {1}", count, length);
  Results pieces;
  for (int64_t piece = 0; piece < count; ++piece)
    pieces.push_back(slice(x, op.getAxis(), length / count * piece, length / count));
  return pieces;
}

static Dense evaluateOneHot(OneHotOp op, const Frame &in) {
  Dense indices = insertAxis(in[op.getIndices()], op.getAxis());
  Dense places = iota(indices.shapeWith(op.getAxis(), op.getDepth()), op.getAxis());
  return select(compare(Comparison::Eq, indices, places), in[op.getOn()].reshape({}),
                in[op.getOff()].reshape({}));
}

/// Column minus row, for each element of `x`.
static Dense diagonalsOf(const Dense &x) {
  return iota(x.shape(), x.rank() - 1) - iota(x.shape(), x.rank() - 2);
}

static Dense evaluateTriangle(TriangleOp op, const Frame &in) {
  Dense x = in[op.getInput()], limit = op.getDiagonal() ? in[op.getDiagonal()].reshape({}) : 0;
  return select(compare(op.getUpper() ? Comparison::Ge : Comparison::Le, diagonalsOf(x), limit), x,
                0);
}

/// Moves an index that lies outside an axis, one step of the mode at a time, until it is inside.
static int64_t bringInside(llvm::StringRef mode, int64_t index, int64_t size) {
  while (size > 0 && (index < 0 || index >= size)) {
    if (mode == "edge" || size == 1)
      index = index < 0 ? 0 : size - 1;
    else if (mode == "wrap")
      index += index < 0 ? size : -size;
    else
      index = index < 0 ? -index : 2 * (size - 1) - index;
  }
  return index;
}

static Dense evaluateExtend(ExtendOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Ints shape;
  for (auto [size, low, high] : llvm::zip_equal(x.shape(), op.getLow(), op.getHigh()))
    shape.push_back(low + size + high);
  return pick(x, shape, [&](IntsRef index) {
    Ints source;
    for (auto [at, low, size] : llvm::zip_equal(index, op.getLow(), x.shape()))
      source.push_back(bringInside(op.getMode(), at - low, size));
    return offsetIn(x.shape(), source);
  });
}

static Dense evaluateDynamicPad(DynamicPadOp op, const Frame &in) {
  Dense x = in[op.getInput()], padding = in[op.getPadding()];
  Ints lows = in.fillIn(op.getLow(), op.getDynamicLow());
  Ints highs = in.fillIn(op.getHigh(), op.getDynamicHigh());
  for (auto [axis, low, high] : llvm::zip_equal(llvm::seq(x.rank()), lows, highs)) {
    int64_t size = x.size(axis), count = 0;
    if (llvm::AddOverflow(low, high, count) || llvm::AddOverflow(count, size, count))
      throw Refusal("the size of axis {0} overflows", axis);
    countOf(x.shapeWith(axis, count));
    int64_t first = -std::clamp<int64_t>(low, -size - 1, 0);
    int64_t kept = size - first + std::clamp<int64_t>(high, -size - 1, 0);
    if (!padding && kept < (count > 0 ? 1 : 0))
      throw Refusal("axis {0} has no element left to pad with", axis);
    Dense sources(Kind::Integer, count);
    for (int64_t at = 0; at < count; ++at) {
      Integer place = Integer(at) - low;
      sources.data<Integer>()[at] =
          padding ? (place >= 0 && place < size ? place : size)
                  : first + bringInside(op.getMode(), static_cast<int64_t>(place) - first, kept);
    }
    // The padding stands after the last element.
    if (padding)
      x = concat({x, broadcastTo(padding, x.shapeWith(axis, 1))}, axis);
    x = gather(x, sources, axis);
  }
  return x;
}

static int64_t divideExactly(int64_t size, int64_t parts) {
  return sameSize(size, size / parts * parts) / parts;
}

static Dense evaluateDepthToSpace(DepthToSpaceOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t b = op.getBlock(), channels = divideExactly(x.size(1), b * b);
  return pick(x, {x.size(0), channels, x.size(2) * b, x.size(3) * b}, [&](IntsRef index) {
    int64_t c = index[1], i = index[2] % b, j = index[3] % b;
    int64_t k = op.getChannelsFirst() ? (c * b + i) * b + j : (i * b + j) * channels + c;
    return offsetIn(x.shape(), {index[0], k, index[2] / b, index[3] / b});
  });
}

static Dense evaluateSpaceToDepth(SpaceToDepthOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t b = op.getBlock(), channels = x.size(1);
  Ints shape{x.size(0), channels * b * b, divideExactly(x.size(2), b), divideExactly(x.size(3), b)};
  return pick(x, shape, [&](IntsRef index) {
    int64_t k = index[1], c = op.getChannelsFirst() ? k / (b * b) : k % channels;
    int64_t within = op.getChannelsFirst() ? k % (b * b) : k / channels;
    return offsetIn(x.shape(), {index[0], c, index[2] * b + within / b, index[3] * b + within % b});
  });
}

void defineLayouts(Definitions &ops) {
  ops.add(evaluateSplit);
  ops.add(evaluateOneHot);
  ops.add([](StridedSliceOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    for (int64_t axis = 0; axis < x.rank(); ++axis)
      x = sliceLikePython(x, axis, op.getBegins()[axis], op.getEnds()[axis], op.getSteps()[axis]);
    return x;
  });
  ops.add([](StackOp op, const Frame &in) {
    auto lift = [&](const Dense &x) { return insertAxis(x, op.getAxis()); };
    return concat(llvm::map_to_vector(in.all(op.getInputs()), lift), op.getAxis());
  });
  ops.add([](FlattenOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    int64_t axis = x.axis(op.getAxis());
    return x.reshape({countOf(x.shape().take_front(axis)), countOf(x.shape().drop_front(axis))});
  });
  ops.add([](FillLikeOp op, const Frame &in) {
    return broadcastTo(op.getValue(), in[op.getInput()].shape());
  });
  ops.add([](EyeLikeOp op, const Frame &in) {
    return compare(Comparison::Eq, diagonalsOf(in[op.getInput()]), op.getDiagonal());
  });
  ops.add(evaluateTriangle);
  ops.add(evaluateExtend);
  ops.add(evaluateDynamicPad);
  ops.add(evaluateDepthToSpace);
  ops.add(evaluateSpaceToDepth);
}

} // namespace gk::interpreter

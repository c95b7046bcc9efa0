// The composites that cut, join or create tensors.

#include "../Definitions.h"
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
}

} // namespace gk::interpreter

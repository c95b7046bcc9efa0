// The composite gathers and scatters.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/LookupOps.h"

namespace gk::interpreter {

static int64_t fromEnd(int64_t index, int64_t size) { return index < 0 ? index + size : index; }

/// For each element of `shape`, what `offsetOf` gives.
static Dense tabulate(IntsRef shape, llvm::function_ref<int64_t(IntsRef index)> offsetOf) {
  Dense offsets(Kind::Integer, shape);
  Integer *next = offsets.data<Integer>();
  forEachIndex(shape, [&](IntsRef index) { *next++ = offsetOf(index); });
  return offsets;
}

/// The offset in `x` of each element that gk.gather_elements reads, or -1.
static Dense locateElements(const Dense &x, const Dense &indices, int64_t axis) {
  Ints given = toInts(indices);
  return tabulate(indices.shape(), [&](IntsRef index) {
    Ints source(index);
    source[x.axis(axis)] = fromEnd(given[offsetIn(indices.shape(), index)], x.size(axis));
    return offsetIn(x.shape(), source);
  });
}

/// The same for gk.gather_nd.
static Dense locateSlices(const Dense &x, const Dense &indices, int64_t batchAxes) {
  for (int64_t axis = 0; axis < batchAxes; ++axis)
    sameSize(x.size(axis), indices.size(axis));
  int64_t depth = indices.size(-1);
  IntsRef outer = indices.shape().drop_back();
  Ints given = toInts(indices), shape(outer);
  llvm::append_range(shape, x.shape().drop_front(batchAxes + depth));
  return tabulate(shape, [&](IntsRef index) {
    Ints source(index.take_front(batchAxes));
    int64_t first = offsetIn(outer, index.take_front(outer.size())) * depth;
    for (int64_t entry = 0; entry < depth; ++entry)
      source.push_back(fromEnd(given[first + entry], x.size(batchAxes + entry)));
    llvm::append_range(source, index.drop_front(outer.size()));
    return offsetIn(x.shape(), source);
  });
}

template <typename Op>
static Dense update(Op op, const Frame &in, const Dense &offsets) {
  Dense x = in[op.getInput()], updates = in[op.getUpdates()];
  for (auto [size, other] : llvm::zip_equal(offsets.shape(), updates.shape()))
    sameSize(size, other);
  return scatter(op.getCombiner(), flatten(x), toInts(offsets), flatten(updates))
      .reshape(x.shape());
}

void defineLookups(Definitions &ops) {
  ops.add([](TakeOp op, const Frame &in) {
    Dense x = in[op.getInput()], indices = in[op.getIndices()];
    Dense isNegative = compare(Comparison::Lt, indices, 0);
    return gather(x, indices + isNegative * x.size(op.getAxis()), x.axis(op.getAxis()));
  });
  ops.add([](GatherElementsOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return gather(flatten(x), locateElements(x, in[op.getIndices()], op.getAxis()), 0);
  });
  ops.add([](GatherNdOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return gather(flatten(x), locateSlices(x, in[op.getIndices()], op.getBatchAxes()), 0);
  });
  ops.add([](ScatterElementsOp op, const Frame &in) {
    return update(op, in, locateElements(in[op.getInput()], in[op.getIndices()], op.getAxis()));
  });
  ops.add([](ScatterNdOp op, const Frame &in) {
    return update(op, in, locateSlices(in[op.getInput()], in[op.getIndices()], 0));
  });
}

} // namespace gk::interpreter

// The primitives that make, move and combine elements.

#include "../Definitions.h"
#include "../Elements.h"
#include "gk/Dialect/BlockOps.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/PackingOps.h"

using namespace mlir;

namespace gk::interpreter {

static Dense evaluateSlice(SliceOp op, const Frame &in) {
  Ints starts = in.fillIn(op.getStarts(), op.getDynamicStarts());
  Ints sizes = in.fillIn(op.getType().getShape(), op.getSizes());
  Dense x = in[op.getInput()];
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    x = slice(x, axis, starts[axis], sizes[axis], op.getSteps()[axis]);
  return x;
}

static Dense evaluateWindows(WindowsOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Ints grid{countWindows(x.size(op.getAxis()), op.getSize(), op.getStride(), op.getDilation()),
            op.getSize()};
  Dense places = iota(grid, 0) * op.getStride() + iota(grid, 1) * op.getDilation();
  return gather(x, places, op.getAxis());
}

static Dense evaluateBlockMatMul(BlockMatMulOp op, const Frame &in) {
  Dense words = in[op.getWords()], scales = in[op.getScales()], lhs = in[op.getLhs()];
  int64_t rows = lhs.size(0), panels = words.size(0), blocks = scales.size(1);
  int64_t columns = words.size(2), terms = lhs.size(1) / blocks;
  auto getCode = [&](Integer word, Integer code) {
    return word >> (code % 4 * 8 + code / 4 * 4) & ((1 << op.getBits()) - 1);
  };
  Dense codes = map<Integer>(getCode, insertAxis(words, 2), iota({op.countCodesInWord(), 1}, 0));
  codes = codes.reshape({panels, blocks, terms, columns});

  // Everything is (panels, blocks, rows, columns).
  auto byBlock = [&](const Dense &x, int64_t count) {
    return swapAxes(x.reshape({sameSize(x.size(0), rows), blocks, count}), 0, 1);
  };
  Dense zeros = insertAxis(in[op.getZeros()], 2), sums;
  if (SmallVector<Dense> more = in.all(op.getLhsBlocks()); more.empty())
    sums = matmul(byBlock(lhs, terms), promote(codes - zeros, Kind::Real));
  else
    sums = (matmul(byBlock(lhs, terms), codes) - zeros * byBlock(more[1], 1)) * byBlock(more[0], 1);
  return swapAxes(dropAxes(sum(sums * insertAxis(scales, 2), {1}), {1}), 0, 1);
}

static Dense evaluateAsReal(AsRealOp op, const Frame &in) {
  Dense x = insertAxis(in[op.getInput()], -1);
  return concat({map<Complex>([](Complex z) { return z.real(); }, x),
                 map<Complex>([](Complex z) { return z.imag(); }, x)},
                -1);
}

static Dense evaluateAsComplex(AsComplexOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  return map([](double a, double b) { return Complex(a, b); }, gather(x, 0, -1), gather(x, 1, -1));
}

static void defineViews(Definitions &ops) {
  ops.add([](ConstantOp op, const Frame &) { return load(op.getValue()); });
  ops.add([](IotaOp op, const Frame &in) {
    return iota(in.fillIn(op.getType().getShape(), op.getSizes()), op.getAxis());
  });
  ops.add([](ReshapeOp op, const Frame &in) {
    return in[op.getInput()].reshape(in.fillIn(op.getType().getShape(), op.getSizes()));
  });
  ops.add([](BroadcastToOp op, const Frame &in) {
    return broadcastTo(in[op.getInput()], in.fillIn(op.getType().getShape(), op.getSizes()));
  });
  ops.add([](TransposeOp op, const Frame &in) {
    return transpose(in[op.getInput()], op.getPermutation());
  });
  ops.add([](TileOp op, const Frame &in) {
    return tile(in[op.getInput()], in.fillIn(op.getRepeats(), op.getDynamicRepeats()));
  });
  ops.add(evaluateSlice);
  ops.add(evaluateWindows);
  ops.add(evaluateAsReal);
  ops.add(evaluateAsComplex);
}

static Dense evaluateScatter(ScatterOp op, const Frame &in) {
  Dense x = in[op.getInput()], updates = in[op.getUpdates()];
  Ints indices = toInts(in[op.getIndices()]);
  sameSize(std::ssize(indices), updates.size(0));
  for (int64_t axis = 1; axis < x.rank(); ++axis)
    sameSize(x.size(axis), updates.size(axis));

  return scatter(op.getCombiner(), x, indices, updates);
}

static Dense evaluateCheckIndex(CheckIndexOp op, const Frame &in) {
  Dense indices = in[op.getIndices()];
  for (auto [at, index] : llvm::enumerate(toInts(indices))) {
    if (op.getNonzero()) {
      if (index == 0)
        throw Refusal("{0}", op.getComplaint());
      continue;
    }
    int64_t size = in.size(op.getSizes()[at % op.getSizes().size()]);
    bool isInside = index >= 0 ? index < size : op.getFromEnd() && size > 0 && index >= -size;
    if (!isInside && index != op.getIgnore())
      throw Refusal("{0}: {1} and {2}", op.getComplaint(), index, size);
  }
  return indices;
}

static void defineIndexing(Definitions &ops) {
  ops.add(
      [](ConcatOp op, const Frame &in) { return concat(in.all(op.getInputs()), op.getAxis()); });
  ops.add([](PadOp op, const Frame &in) {
    return pad(in[op.getInput()], in[op.getPadding()], op.getLow(), op.getHigh());
  });
  ops.add([](GatherOp op, const Frame &in) {
    return gather(in[op.getInput()], in[op.getIndices()], op.getAxis());
  });
  ops.add(evaluateScatter);
  ops.add(evaluateCheckIndex);
}

static Dense evaluateMatMul(MatMulOp op, const Frame &in) {
  Dense lhs = in[op.getLhs()], rhs = in[op.getRhs()];
  for (int64_t axis = 0; axis < lhs.rank() - 2; ++axis)
    sameSize(lhs.size(axis), rhs.size(axis));
  return matmul(lhs, rhs);
}

static Dense evaluateUnpack(UnpackOp op, const Frame &in) {
  PackingAttr layout = op.getPacking();
  Dense packed = in[op.getInput()], result(packed.kind(), op.getType().getShape());
  Ints packedStrides = packed.strides();
  result.visit([&]<typename T>(T *elements) {
    forEachIndex(layout.getSizes(), [&](IntsRef at) {
      int64_t from = 0, to = layout.getOffset();
      size_t tileAxis = at.size();
      for (auto [axis, stride, tile] : llvm::enumerate(layout.getStrides(), layout.getTiles())) {
        from += at[axis] / tile * packedStrides[axis];
        from += tile > 1 ? at[axis] % tile * packedStrides[tileAxis++] : 0;
        to += at[axis] * stride;
      }
      elements[to] = packed.data<T>()[from];
    });
  });
  return result;
}

void defineStructural(Definitions &ops) {
  defineViews(ops);
  defineIndexing(ops);
  ops.add([](ReduceOp op, const Frame &in) {
    return reduce(op.getCombiner(), in[op.getInput()], op.getAxes(), op.getType().getElementType());
  });
  ops.add(evaluateMatMul);
  ops.add([](ConvolveOp op, const Frame &in) {
    return convolve(in[op.getInput()], in[op.getFilter()], op.getStrides(), op.getDilations(),
                    op.getGroups());
  });
  ops.add(evaluateBlockMatMul);
  ops.add(evaluateUnpack);
  ops.add([](ScanOp op, const Frame &in) {
    return scan(op.getCombiner(), in[op.getInput()], op.getAxis());
  });
}

} // namespace gk::interpreter

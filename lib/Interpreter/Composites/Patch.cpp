// The ops on patches, one term at a time.

#include "Sampling.h"
#include "gk/Dialect/PatchOps.h"

namespace gk::interpreter {

/// The index in the image of element `k` of the window at `position`.
template <typename Op>
static Ints locateInPatch(Op op, IntsRef position, IntsRef k) {
  Ints index;
  for (auto [p, within, stride, dilation, low] :
       llvm::zip_equal(position, k, op.getStrides(), op.getDilations(), op.getLow()))
    index.push_back(p * stride + within * dilation - low);
  return index;
}

template <typename Op>
static Ints getPatchPositions(Op op, IntsRef space, IntsRef window) {
  Ints positions;
  for (auto [size, length, stride, dilation, low, high] : llvm::zip_equal(
           space, window, op.getStrides(), op.getDilations(), op.getLow(), op.getHigh()))
    positions.push_back(countWindows(size + low + high, length, stride, dilation));
  return positions;
}

static Ints withChannels(int64_t batch, int64_t channels, IntsRef rest) {
  Ints all{batch, channels};
  llvm::append_range(all, rest);
  return all;
}

/// Adds the elements of (N, C, window..., positions...) into (N, C, space...).
template <typename Op>
static Dense addIntoImage(Op op, const Dense &patches, IntsRef space) {
  Dense image(patches.kind(), withChannels(patches.size(0), patches.size(1), space));
  Ints offsets;
  forEachIndex(patches.shape(), [&](IntsRef at) {
    Ints index = locateInPatch(op, at.take_back(space.size()), at.slice(2, space.size()));
    offsets.push_back(offsetIn(image.shape(), withChannels(at[0], at[1], index)));
  });
  return scatter(Combiner::Sum, flatten(image), offsets, flatten(patches)).reshape(image.shape());
}

static Dense evaluateCol2Im(Col2ImOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Ints space = in.fillIn(op.getSizes(), op.getDynamicSizes());
  Ints positions = getPatchPositions(op, space, op.getWindow());
  int64_t area = countOf(op.getWindow());
  Ints shape = withChannels(x.size(0), x.size(1) / area, op.getWindow());
  sameSize(x.size(1), shape[1] * area);
  sameSize(x.size(2), countOf(positions));
  shape.append(positions);
  return addIntoImage(op, x.reshape(shape), space);
}

static Dense evaluateConvFilterGrad(ConvFilterGradOp op, const Frame &in) {
  Dense dy = in[op.getDy()], x = in[op.getInput()];
  Ints positions = getPatchPositions(op, x.shape().drop_front(2), op.getWindow());
  for (auto [size, other] :
       llvm::zip_equal(withChannels(x.size(0), dy.size(1), positions), dy.shape()))
    sameSize(size, other);
  int64_t inputs = x.size(1) / op.getGroups(), outputs = dy.size(1) / op.getGroups();
  sameSize(x.size(1), inputs * op.getGroups());
  sameSize(dy.size(1), outputs * op.getGroups());
  Dense result(Kind::Real, withChannels(dy.size(1), inputs, op.getWindow()));
  double *total = result.data<double>();
  forEachIndex(result.shape(), [&](IntsRef weight) {
    forEachIndex(withChannels(x.size(0), 1, positions), [&](IntsRef at) {
      Ints index = locateInPatch(op, at.drop_front(2), weight.drop_front(2));
      int64_t channel = weight[0] / outputs * inputs + weight[1];
      int64_t offset = offsetIn(x.shape(), withChannels(at[0], channel, index));
      *total += dy.data<double>()[offsetIn(dy.shape(),
                                           withChannels(at[0], weight[0], at.drop_front(2)))] *
                (offset < 0 ? 0 : x.data<double>()[offset]);
    });
    ++total;
  });
  return result;
}

static Dense evaluateConvTranspose(ConvTransposeOp op, const Frame &in) {
  Dense x = in[op.getInput()], filter = in[op.getFilter()], bias = in[op.getBias()];
  IntsRef window = filter.shape().drop_front(2), positions = x.shape().drop_front(2);
  int64_t inputs = sameSize(x.size(1), filter.size(0)) / op.getGroups(), outputs = filter.size(1);
  sameSize(x.size(1), inputs * op.getGroups());
  Ints shape = withChannels(x.size(0), outputs * op.getGroups(), window), space;
  llvm::append_range(shape, positions);
  Dense patches = tabulateReals(shape, [&](IntsRef at) {
    double total = 0;
    for (int64_t c = at[1] / outputs * inputs, end = c + inputs; c < end; ++c)
      total += realAt(x, withChannels(at[0], c, at.take_back(window.size()))) *
               realAt(filter, withChannels(c, at[1] % outputs, at.slice(2, window.size())));
    return total;
  });
  for (auto [count, length, stride, dilation, low, high] : llvm::zip_equal(
           positions, window, op.getStrides(), op.getDilations(), op.getLow(), op.getHigh()))
    space.push_back(countOf({count, stride}) - stride + (length - 1) * dilation + 1 - low - high);
  Dense y = addIntoImage(op, patches, space);
  return bias ? y + alongAxis(bias, y, 1) : y;
}

static Dense evaluateDeformConv(DeformConvOp op, const Frame &in) {
  Dense x = in[op.getInput()], filter = in[op.getFilter()], offsets = in[op.getOffsets()];
  Dense bias = in[op.getBias()], mask = in[op.getMask()];
  IntsRef window = filter.shape().drop_front(2);
  Ints positions = getPatchPositions(op, x.shape().drop_front(2), window);
  int64_t rank = std::ssize(window), area = countOf(window), inputs = filter.size(1);
  int64_t outputs = filter.size(0) / op.getGroups(), sharing = x.size(1) / op.getOffsetGroups();
  sameSize(x.size(1), inputs * op.getGroups());
  sameSize(x.size(1), sharing * op.getOffsetGroups());
  sameSize(filter.size(0), outputs * op.getGroups());
  for (const auto &[operand, each] : {std::pair(offsets, rank), std::pair(mask, int64_t{1})}) {
    Ints expected = withChannels(x.size(0), op.getOffsetGroups() * area * each, positions);
    for (auto [size, other] : llvm::zip(operand.shape(), expected))
      sameSize(size, other);
  }
  Dense y = tabulateReals(withChannels(x.size(0), filter.size(0), positions), [&](IntsRef at) {
    IntsRef position = at.drop_front(2);
    double total = 0;
    forEachIndex(filter.shape().drop_front(), [&](IntsRef term) {
      IntsRef k = term.drop_front();
      int64_t c = at[1] / outputs * inputs + term[0];
      int64_t row = c / sharing * area + offsetIn(window, k);
      Ints start = locateInPatch(op, position, k);
      auto taps = llvm::map_to_vector<3>(llvm::seq(rank), [&](int64_t axis) {
        return getTapsAround(static_cast<double>(start[axis]) +
                             realAt(offsets, withChannels(at[0], row * rank + axis, position)));
      });
      total += addTerms(x, {at[0], c}, taps) * realAt(filter, withChannels(at[1], term[0], k)) *
               (mask ? realAt(mask, withChannels(at[0], row, position)) : 1);
    });
    return total;
  });
  return bias ? y + alongAxis(bias, y, 1) : y;
}

void definePatches(Definitions &ops) {
  ops.add(evaluateCol2Im);
  ops.add(evaluateConvFilterGrad);
  ops.add(evaluateConvTranspose);
  ops.add(evaluateDeformConv);
}

} // namespace gk::interpreter

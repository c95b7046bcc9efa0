// Finds the convolutions, pools and running totals among reductions over sliding windows.

#include "Windows.h"

#include "FromArith.h"

#include "Dialect/BuilderSupport.h"
#include "Expand/Expanders/Formulas.h"
#include "Expand/Views.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/PoolOps.h"

using namespace mlir;
using namespace gk;

namespace {

using LoopList = SmallVector<int64_t>;

/// A tensor that is read along each axis at a loop's index, or at position * stride + tap *
/// dilation.
struct Sliding {
  Tensor x;
  /// For each axis, its loop or that of its position.
  LoopList axisLoops = {};
  /// The loops that index an axis alone.
  LoopList plain = {};
  // For each of the other axes.
  LoopList positions = {}, taps = {};
  Shape window = {}, strides = {}, dilations = {};

  int64_t getAxis(int64_t loop) const { return llvm::find(axisLoops, loop) - axisLoops.begin(); }

  /// `x` as (the axes of `first` joined, those of `second` joined, those of `space`...).
  Tensor arrange(ArrayRef<int64_t> first, ArrayRef<int64_t> second, ArrayRef<int64_t> space) const {
    LoopList order;
    for (int64_t loop : llvm::concat<const int64_t>(first, second, space))
      order.push_back(getAxis(loop));
    return joinAxes(joinAxes(transpose(x, order), 0, std::ssize(first)), 1, 1 + std::ssize(second));
  }
};

} // namespace

static std::optional<Sliding> matchSliding(const IndexSpace &loops, ArrayRef<int64_t> reduced,
                                           const Indexed &access) {
  Sliding sliding{access.x};
  llvm::SmallDenseSet<int64_t> seen;
  for (const Subscript &subscript : access.at) {
    for (Subscript::Term term : subscript.terms)
      if (term.factor < 1 || !seen.insert(term.loop).second)
        return std::nullopt;
    if (std::optional<int64_t> loop = subscript.getLoop()) {
      sliding.axisLoops.push_back(*loop);
      sliding.plain.push_back(*loop);
      continue;
    }
    if (subscript.computed || subscript.offset.getStatic() != 0 || subscript.terms.size() != 2)
      return std::nullopt;
    Subscript::Term position = subscript.terms[0], tap = subscript.terms[1];
    if (llvm::is_contained(reduced, position.loop))
      std::swap(position, tap);
    int64_t size = loops.getExtents()[tap.loop].getStatic();
    if (llvm::is_contained(reduced, position.loop) || !llvm::is_contained(reduced, tap.loop) ||
        size < 1)
      return std::nullopt;
    sliding.axisLoops.push_back(position.loop);
    sliding.positions.push_back(position.loop);
    sliding.taps.push_back(tap.loop);
    sliding.window.push_back(size);
    sliding.strides.push_back(position.factor);
    sliding.dilations.push_back(tap.factor);
  }
  return sliding;
}

/// Spreads a result (N, C, positions...), whose first two axes belong to the loops `leading`.
/// Linalg may ask for fewer positions than fit.
static Tensor spreadPositions(const IndexSpace &loops, Tensor y, LoopList leading,
                              ArrayRef<int64_t> positions) {
  for (auto [number, extent] : llvm::enumerate(loops.getExtents(positions)))
    y = sliceAxis(y, 2 + static_cast<int64_t>(number), 0, extent);
  llvm::append_range(leading, positions);
  return loops.spread(reshape(y, loops.getExtents(leading)), leading);
}

static LoopList join(ArrayRef<int64_t> first, ArrayRef<int64_t> second) {
  return llvm::to_vector_of<int64_t>(llvm::concat<const int64_t>(first, second));
}

Tensor gk::matchConvolution(const IndexSpace &loops, ArrayRef<int64_t> reduced,
                            const Indexed &image, const Indexed &filter, Type element) {
  std::optional<Sliding> input = matchSliding(loops, reduced, image);
  std::optional<Sliding> weights = matchSliding(loops, reduced, filter);
  if (!input || !weights || input->taps.empty() || !weights->taps.empty())
    return {};
  LoopList batch, groups, channels, outputs;
  for (int64_t loop : input->plain) {
    bool isShared = llvm::is_contained(weights->plain, loop);
    (!isShared ? batch : llvm::is_contained(reduced, loop) ? channels : groups).push_back(loop);
  }
  for (int64_t loop : weights->plain)
    if (!llvm::is_contained(reduced, loop) && !llvm::is_contained(input->axisLoops, loop))
      outputs.push_back(loop);
  LoopList summed = join(channels, input->taps);
  outputs = join(groups, outputs);
  int64_t groupCount = product(loops.getExtents(groups)).getStatic();
  if (summed.size() != reduced.size() || groupCount < 1 ||
      (groupCount > 1 && !filter.x.getType().hasStaticShape()) ||
      !std::ranges::is_permutation(join(outputs, summed), weights->plain))
    return {};

  Tensor x = input->arrange(batch, join(groups, channels), input->positions);
  Tensor w = weights->arrange(outputs, channels, input->taps);
  Tensor y = createSized<ConvolveOp>(x, element, x.getValue(), w.getValue(), input->strides,
                                     input->dilations, groupCount);
  return spreadPositions(loops, y, join(batch, outputs), input->positions);
}

/// StableHLO writes a running total as windows as long as the axis, which it pads at one end.
static Tensor matchScan(const IndexSpace &loops, const Sliding &image, Combiner combiner) {
  auto padded = image.x.getValue().getDefiningOp<PadOp>();
  if (!padded || image.strides != Shape{1} || image.dilations != Shape{1})
    return {};
  gk::Builder &emit = image.x.getBuilder();
  Tensor x = emit.tensor(padded.getInput());
  int64_t axis = image.getAxis(image.positions[0]), length = image.window[0];
  Shape none(x.getRank(), 0), margin = none;
  margin[axis] = length - 1;
  bool reverse = padded.getLow() == ShapeRef(none);
  if (x.getShape()[axis] != length || loops.getExtents(image.positions)[0].getStatic() != length ||
      padded.getLow() != ShapeRef(reverse ? none : margin) ||
      padded.getHigh() != ShapeRef(reverse ? margin : none) ||
      !isIdentity(combiner, emit.tensor(padded.getPadding())))
    return {};
  return loops.spread(accumulate(combiner, x, axis, /*exclusive=*/false, reverse), image.axisLoops);
}

Tensor gk::matchPool(const IndexSpace &loops, ArrayRef<int64_t> reduced, const Indexed &image,
                     Combiner combiner) {
  std::optional<Sliding> input = matchSliding(loops, reduced, image);
  if (!input || input->taps.size() != reduced.size() || image.x.getElementType().isInteger(1))
    return {};
  if (Tensor totals = matchScan(loops, *input, combiner))
    return totals;
  if (combiner != Combiner::Max)
    return {};
  ArrayRef<int64_t> batch = ArrayRef(input->plain).take_front();
  Tensor x =
      input->arrange(batch, ArrayRef(input->plain).drop_front(batch.size()), input->positions);
  Shape none(reduced.size(), 0);
  Tensor y = createComposite<MaxPoolOp>(x.getBuilder(), x.getElementType(), x.getValue(),
                                        input->window, input->strides, input->dilations, none, none,
                                        /*ceil=*/false, /*column_major=*/false)[0];
  return spreadPositions(loops, y, input->plain, input->positions);
}

// Expanders for transposed and deformable convolution, and for the sum of patches.

#include "Expanders.h"
#include "Formulas.h"
#include "Taps.h"

#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/PatchOps.h"

using namespace gk;

/// How many windows fit along each axis of a padded image.
template <typename Op>
static Sizes countPatches(Op op, llvm::ArrayRef<Size> space, ShapeRef window) {
  Sizes positions;
  for (auto [size, length, stride, dilation, low, high] : llvm::zip_equal(
           space, window, op.getStrides(), op.getDilations(), op.getLow(), op.getHigh())) {
    Size spare = Size(low + high + stride - 1) - Size(length - 1) * dilation;
    positions.push_back(max(size + spare, 0) / stride);
  }
  return positions;
}

// Each element of the image gathers the terms that fall on it, so nothing is scattered. `patches`
// is (N, C, window... * positions...).
template <typename Op>
static Tensor addPatches(Op op, Tensor patches, ShapeRef window, llvm::ArrayRef<Size> positions,
                         llvm::ArrayRef<Size> space) {
  Builder &emit = patches.getBuilder();
  mlir::Type i64 = emit.getOpBuilder().getI64Type();
  int64_t rank = std::ssize(window);
  Tensor index = emit.fill(0, i64, Sizes(rank + 1, 1));
  for (int64_t axis = 0; axis < rank; ++axis) {
    AxisWindows windows{positions[axis], window[axis], op.getStrides()[axis],
                        op.getDilations()[axis], op.getLow()[axis]};
    auto [p, k, exists] = findCovering(emit, windows, space[axis], axis, rank);
    Size later = product(positions.drop_front(axis + 1));
    Size each = product(positions) * product(Sizes(window.drop_front(axis + 1)));
    Tensor offset = k * emit.fromSize(each, i64);
    offset = offset + p * emit.fromSize(later, i64);
    Tensor earlier = insertAxis(index, 1), sum = earlier + offset;
    index = joinAxes(select(exists & (earlier >= 0), sum, -1), 0, 2);
  }
  return combineTaps(Combiner::Sum, patches, 2, {index, {}});
}

static Expansion expandCol2Im(Col2ImOp op, Emitter &emit) {
  Tensor x = emit.widen(op.getInput());
  Sizes space = fillInSizes(emit, op.getSizes(), op.getDynamicSizes());
  Sizes positions = countPatches(op, space, op.getWindow());
  Size area = product(Sizes(op.getWindow())), channels = x.getSize(1) / area;
  x = exactly({x.getSize(0), channels * area, product(positions)}, x);
  x = reshape(x, {x.getSize(0), channels, area * x.getSize(2)});
  return emit.narrow(addPatches(op, x, op.getWindow(), positions, space));
}

template <typename Op>
static Expansion addChannelBias(Op op, Emitter &emit, Tensor y) {
  return emit.narrow(op.getBias() ? y + along(y, 1, promote(op, op.getBias(), emit)) : y);
}

/// The spatial sizes of the result.
static Sizes getTransposedSpace(ConvTransposeOp op, Tensor x) {
  Sizes space;
  for (auto [axis, length, stride, dilation, low, high] :
       llvm::enumerate(op.getFilter().getType().getShape().drop_front(2), op.getStrides(),
                       op.getDilations(), op.getLow(), op.getHigh()))
    space.push_back(x.getSize(static_cast<int64_t>(axis) + 2) * stride +
                    ((length - 1) * dilation + 1 - stride - low - high));
  return space;
}

/// The filter as (groups, C / groups, O / groups, window...).
static Tensor getGroupedFilter(ConvTransposeOp op, Emitter &emit, Tensor x) {
  Tensor filter = getFactor(op, op.getFilter(), emit);
  Size channels = x.getSize(1) / op.getGroups();
  filter = exactly(emit.sameSize(x.getSize(1), channels * op.getGroups()), filter);
  return splitAxis(filter, 0, {op.getGroups(), channels});
}

// The results at q * stride + r, for one phase r, are a convolution with the filter's elements r,
// r + stride, ... in reverse. One gk.conv has a channel for each phase, and a view interleaves
// them. Phases come before channels, so that with the channels last, that view moves whole pixels.
static Expansion expandConvTransposeByPhases(ConvTransposeOp op, Emitter &emit) {
  ShapeRef window = op.getFilter().getType().getShape().drop_front(2), strides = op.getStrides();
  int64_t rank = std::ssize(window);
  for (auto [length, stride, dilation] : llvm::zip_equal(window, strides, op.getDilations()))
    if (length % stride != 0 || (stride > 1 && dilation > 1))
      return emit.decline("the phases of a stride do not have equal parts of the window");

  Tensor x = getFactor(op, op.getInput(), emit), filter = getGroupedFilter(op, emit, x);
  Size outputs = filter.getSize(2);
  Shape filterOrder{0}, taps{2, 1}, resultOrder{0, 1, 2 + rank}, before, after, starts;
  for (int64_t axis = 0; axis < rank; ++axis) {
    int64_t stride = strides[axis], length = window[axis] / stride, place = 3 + 2 * axis;
    filter = splitAxis(filter, place, {length, stride});
    if (length > 1)
      filter = sliceAxis(filter, place, length - 1, length, -1);
    filterOrder.push_back(place + 1);
    taps.push_back(place);
    resultOrder.append({3 + rank + axis, 2 + axis});
    // Positions that would be cut off as a whole are not computed.
    int64_t reach = (length - 1) * op.getDilations()[axis];
    auto getSkipped = [&](int64_t cut) { return std::clamp<int64_t>(cut / stride, 0, reach); };
    before.push_back(reach - getSkipped(op.getLow()[axis]));
    after.push_back(reach - getSkipped(op.getHigh()[axis]));
    starts.push_back(op.getLow()[axis] - (reach - before.back()) * stride);
  }
  filterOrder.append(taps);
  filter = joinAxes(transpose(filter, filterOrder), 0, rank + 2);
  Tensor y = createComposite<ConvOp>(emit, getComputeType(op, emit), x.getValue(),
                                     filter.getValue(), mlir::Value(), Shape(rank, 1),
                                     op.getDilations(), before, after, op.getGroups())
                 .front();

  Sizes phases{op.getGroups()}, space = getTransposedSpace(op, x);
  phases.append(strides.begin(), strides.end());
  phases.push_back(outputs);
  y = joinAxes(transpose(splitAxis(y, 1, phases), resultOrder), 1, 3);
  for (int64_t axis = 0; axis < rank; ++axis)
    y = joinAxes(y, axis + 2, axis + 4);
  for (int64_t axis = 0; axis < rank && emit.getError().empty(); ++axis) {
    y = padAxis(y, axis + 2, std::max<int64_t>(-starts[axis], 0),
                std::max<int64_t>(-op.getHigh()[axis], 0));
    y = sliceAxis(y, axis + 2, std::max<int64_t>(starts[axis], 0), space[axis]);
  }
  return addChannelBias(op, emit, y);
}

// For each group, the filter (O * window, C) times the input (C, positions) gives the patches.
static Expansion expandConvTransposeByPatches(ConvTransposeOp op, Emitter &emit) {
  Tensor x = getFactor(op, op.getInput(), emit), filter = getGroupedFilter(op, emit, x);
  ShapeRef window = op.getFilter().getType().getShape().drop_front(2);
  Sizes sizes = x.getSizes(), positions(llvm::drop_begin(sizes, 2));
  Tensor weights = swapAxes(joinAxes(filter, 2, filter.getRank()), 1, 2);
  Tensor rows = splitAxis(joinAxes(x, 2, x.getRank()), 1, {op.getGroups(), filter.getSize(1)});
  Tensor patches = multiply(op, emit, weights, rows);
  patches = reshape(patches, {x.getSize(0), filter.getSize(2) * op.getGroups(),
                              product(positions) * product(Sizes(window))});
  return addChannelBias(op, emit,
                        addPatches(op, patches, window, positions, getTransposedSpace(op, x)));
}

// For each group, dy (O, N * positions) times the input's patches (N * positions, C * window).
static Expansion expandConvFilterGrad(ConvFilterGradOp op, Emitter &emit) {
  Tensor dy = getFactor(op, op.getDy(), emit), x = getFactor(op, op.getInput(), emit);
  int64_t rank = x.getRank(), groups = op.getGroups();
  x = slide(padSpace(x, 0, op.getLow(), op.getHigh()), op.getWindow(), op.getStrides(),
            op.getDilations());
  Sizes sizes = x.getSizes(), result{dy.getSize(1), x.getSize(1) / groups};
  result.append(op.getWindow().begin(), op.getWindow().end());
  sizes.erase(sizes.begin() + 2, sizes.begin() + rank);
  sizes[1] = dy.getSize(1);
  auto groupTerms = [&](Tensor terms) {
    terms = splitAxis(terms, 1, {groups, terms.getSize(1) / groups});
    terms = joinAxes(terms, terms.getRank() - (rank - 2), terms.getRank());
    return joinAxes(transpose(joinAxes(terms, 2, terms.getRank() - 1), {1, 2, 0, 3}), 2, 4);
  };
  dy = groupTerms(exactly(sizes, dy));
  return emit.narrow(reshape(multiply(op, emit, dy, swapAxes(groupTerms(x), 1, 2)), result));
}

// As gk.conv, a product of the filter and the input's patches, which here are interpolated.
static Expansion expandDeformConv(DeformConvOp op, Emitter &emit) {
  Tensor x = promote(op, op.getInput(), emit), filter = promote(op, op.getFilter(), emit);
  ShapeRef window = filter.getShape().drop_front(2);
  int64_t rank = std::ssize(window), groups = op.getGroups(), parts = op.getOffsetGroups();
  Sizes sizes = x.getSizes(), space(llvm::drop_begin(sizes, 2));
  Sizes positions = countPatches(op, space, window);
  Size batch = sizes[0], area = product(Sizes(window)), count = product(positions);
  auto withPositions = [&](Size channels) {
    Sizes all{batch, channels};
    all.append(positions);
    return all;
  };

  Tensor offsets = promote(op, op.getOffsets(), emit);
  offsets = exactly(withPositions(area * parts * rank), offsets);
  offsets = reshape(offsets, {batch * parts, area, rank, count});
  llvm::SmallVector<Tensor> places;
  for (int64_t axis = 0; axis < rank; ++axis) {
    Tensor k = reshape(emit.iota(x.getElementType(), Sizes(window), axis), {area, 1});
    Tensor p = flatten(emit.iota(x.getElementType(), positions, axis));
    Tensor start = p * op.getStrides()[axis] - op.getLow()[axis];
    start = start + k * op.getDilations()[axis];
    places.push_back(start + dropAxes(sliceAxis(offsets, 2, axis, 1), Axes::only(2)));
  }
  Size channels = emit.sameSize(sizes[1], filter.getSize(1) * groups);
  x = joinAxes(splitAxis(x, 1, {parts, channels / parts}), 0, 2);
  Tensor patches = sampleAt(x, places);
  if (Tensor mask = promote(op, op.getMask(), emit)) {
    mask = exactly(withPositions(area * parts), mask);
    patches = patches * reshape(mask, {batch * parts, 1, area, count});
  }
  Size outputs = filter.getSize(0), depth = filter.getSize(1) * area;
  patches = reshape(patches, {batch, groups, depth, count});
  Tensor y = matmul(reshape(filter, {groups, outputs / groups, depth}), patches);
  return addChannelBias(op, emit, reshape(y, withPositions(outputs)));
}

void gk::addPatchExpanders(ExpanderRegistry &registry) {
  registry.add("gather", expandCol2Im);
  registry.add("phases", expandConvTransposeByPhases);
  registry.add("patches", expandConvTransposeByPatches);
  registry.add("windows", expandConvFilterGrad);
  registry.add("patches", expandDeformConv);
}

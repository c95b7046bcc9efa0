// Convolutions and pools with smaller windows, strides or groups, and as other ops.
// Most forms take only an op without padding, as the search finds "padded" first.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Rebuilding.h"
#include "WindowedOp.h"

#include "Analysis/Ranges.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/PatchOps.h"
#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/ReductionOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace gk;
using llvm::divideCeilSigned;

constexpr int64_t maxTaps = 256;

/// Whether `value` breaks the limit on `role`. Where no limit is known, all but 1 do.
static bool isRefused(Emitter &emit, llvm::StringRef role, int64_t value) {
  const Violation *broken = emit.findViolation(role);
  return broken ? !broken->limit.admits(value) : value > 1 && mayCure(emit, role);
}

/// The first spatial axis whose entry is refused.
static std::optional<int64_t> findRefused(Emitter &emit, llvm::StringRef role, ShapeRef values) {
  for (auto [axis, value] : llvm::enumerate(values))
    if (isRefused(emit, role, value))
      return axis;
  return std::nullopt;
}

/// The padding after `axis` that the last window reaches into.
static int64_t getOverhang(const WindowedOp &op, int64_t axis) {
  int64_t end = (op.positions[axis] - 1) * op.strides[axis] + op.getSpan(axis) - op.low[axis];
  return std::max<int64_t>(end - op.getLength(axis), 0);
}

static Tensor keepPositions(Tensor y, const WindowedOp &op) {
  for (auto [axis, count] : llvm::enumerate(op.positions))
    y = sliceAxis(y, static_cast<int64_t>(axis) + 2, 0, count);
  return y;
}

// An average over the padding too is then scaled by the share of each window that should count.
static Tensor padBefore(WindowedOp op, Emitter &emit) {
  if (!op.isPadded() || emit.findViolation(Violation::Missing))
    return {};
  WindowedOp bare = op;
  for (int64_t axis = 0; axis < op.getRank(); ++axis)
    bare.high[axis] = getOverhang(op, axis);
  bare.x = padSpace(op.x, op.kind == WindowedOp::Kind::Max ? -infinity : 0, op.low, bare.high);
  bare.low = bare.high = Shape(op.getRank(), 0);
  bare.ceil = bare.countsPadding = false;
  Tensor y = keepPositions(bare.emit(), op);
  if (op.kind != WindowedOp::Kind::Average || (op.countsPadding && !op.ceil))
    return y;
  WindowedOp ones = op;
  Sizes sizes = op.x.getSizes();
  sizes[0] = sizes[1] = 1;
  ones.x = emit.fill(1, y.getElementType(), sizes);
  bare.x = padSpace(ones.x, 0, op.low, llvm::map_to_vector(llvm::seq(op.getRank()), [&](auto axis) {
                      return getOverhang(op, axis);
                    }));
  // Where a window lies wholly in the padding, both shares are 0.
  Tensor right = ones.emit(), given = keepPositions(bare.emit(), op);
  Tensor factor = right / given;
  return y * (op.countsPadding ? select(given > 0, factor, 0) : factor);
}

static Tensor roundDown(WindowedOp op, Emitter &emit) {
  if (!op.ceil || op.countsPadding || !mayCure(emit, "ceil"))
    return {};
  for (int64_t axis = 0; axis < op.getRank(); ++axis)
    op.high[axis] = getOverhang(op, axis);
  op.ceil = false;
  return keepPositions(op.emit(), op);
}

static Tensor addBiasAfter(const WindowedOp &op, Emitter &emit) {
  if (!op.bias || !(emit.getViolations().empty() || emit.findViolation(Violation::Computed)))
    return {};
  WindowedOp bare = op;
  bare.bias = {};
  return op.addBias(bare.emit());
}

// A smaller stride gives more results, of which a slice keeps the right ones.
static Tensor sliceResults(WindowedOp op, Emitter &emit) {
  Shape steps(op.getRank(), 1);
  for (auto [stride, dilation, step] : llvm::zip_equal(op.strides, op.dilations, steps)) {
    auto divides = [&](int64_t part) { return stride % part == 0; };
    if (isRefused(emit, "dilations", dilation))
      step = stride;
    else if (isRefused(emit, "strides", stride))
      step = stride / std::max<int64_t>(findAdmitted(emit, "strides", stride, divides), 1);
    stride /= step;
  }
  if (op.ceil || llvm::count(steps, 1) == op.getRank())
    return {};
  Tensor y = op.emit();
  for (int64_t axis = 0; axis < op.getRank(); ++axis)
    y = sliceAxis(y, axis + 2, 0, op.positions[axis], steps[axis]);
  return y;
}

/// Deals out the elements along a spatial axis in turn, to `count` neighbouring indices of `home`.
static Tensor dealOut(Tensor x, int64_t axis, int64_t count, int64_t home) {
  x = splitAxis(x, axis + 2, {x.getSize(axis + 2) / count, count});
  Shape order = Axes::allBut(axis + 3).resolve(x);
  order.insert(order.begin() + home + 1, axis + 3);
  return joinAxes(transpose(x, order), home, home + 2);
}

// Where the stride divides the window, the phases of the input and the filter become channels.
static Tensor movePhasesToChannels(WindowedOp op, Emitter &emit) {
  bool changed = false;
  for (int64_t axis = 0; axis < op.getRank() && !op.isPadded(); ++axis) {
    int64_t stride = op.strides[axis];
    if (stride == 1 || op.window[axis] % stride != 0 || op.dilations[axis] > 1 ||
        !(isRefused(emit, "strides", stride) || isRefused(emit, "window", op.window[axis])))
      continue;
    op.x = dealOut(op.cut(axis, 0, op.window[axis]), axis, stride, /*home=*/1);
    op.filter = dealOut(op.filter, axis, stride, /*home=*/1);
    op.strides[axis] = 1;
    changed = true;
  }
  return changed ? op.emit() : Tensor();
}

/// The sum of convolutions that `prepare` makes from `op`. Only the first has the bias.
static Tensor addParts(const WindowedOp &op, int64_t count,
                       llvm::function_ref<void(WindowedOp &, int64_t)> prepare) {
  Tensor sum;
  for (int64_t index = 0; index < count && count <= maxTaps; ++index) {
    WindowedOp part = op;
    part.bias = index == 0 ? op.bias : Tensor();
    prepare(part, index);
    Tensor y = part.emit();
    sum = sum ? sum + y : y;
  }
  return sum;
}

// Each phase of the filter meets only one phase of the input.
static Tensor addPhases(WindowedOp op, Emitter &emit) {
  std::optional<int64_t> axis = findRefused(emit, "strides", op.strides);
  if (!axis || op.isPadded())
    return {};
  int64_t stride = op.strides[*axis], length = op.window[*axis], dilation = op.dilations[*axis];
  return addParts(op, std::min(stride, length), [&](WindowedOp &part, int64_t phase) {
    int64_t taps = divideCeilSigned(length - phase, stride);
    part.filter = sliceAxis(op.filter, *axis + 2, phase, taps, stride);
    part.x = sliceAxis(op.x, *axis + 2, phase * dilation,
                       op.positions[*axis] + (taps - 1) * dilation, stride);
    part.strides[*axis] = 1;
  });
}

static Tensor addPartsOfWindow(WindowedOp op, Emitter &emit) {
  std::optional<int64_t> axis = findRefused(emit, "window", op.window);
  int64_t most = axis ? findAdmitted(emit, "window", op.window[*axis]) : 0;
  if (most == 0 || op.isPadded())
    return {};
  return addParts(op, divideCeilSigned(op.window[*axis], most),
                  [&](WindowedOp &part, int64_t index) {
                    part.window[*axis] = std::min(most, op.window[*axis] - index * most);
                    part.filter = sliceAxis(op.filter, *axis + 2, index * most, part.window[*axis]);
                    part.x = op.cut(*axis, index * most * op.dilations[*axis], part.getSpan(*axis));
                  });
}

// For a target that has only larger windows.
static Expansion expandConvWithLargerWindow(ConvOp conv, Emitter &emit) {
  constexpr int64_t mostAdded = 8;
  WindowedOp op(conv, emit);
  const Violation *broken = emit.findViolation("window");
  std::optional<int64_t> axis = findRefused(emit, "window", op.window);
  for (int64_t added = 1; axis && added <= mostAdded; ++added) {
    if (broken ? !broken->limit.admits(op.window[*axis] + added) : !emit.getViolations().empty())
      continue;
    op.filter = padAxis(op.filter, *axis + 2, 0, added);
    op.high[*axis] += added * op.dilations[*axis];
    return emit.lastResort(emit.narrow(op.emit()), "spreads a NaN or an infinity to more results");
  }
  return emit.decline("the target takes no larger window");
}

// A pool of disjoint blocks, and then a pool of those. If there is only one window, it may grow to
// a whole number of blocks.
static Tensor poolBlocks(WindowedOp op, Emitter &emit) {
  if (op.isPadded())
    return {};
  WindowedOp blocks = op;
  blocks.window = blocks.strides = blocks.dilations = Shape(op.getRank(), 1);
  double growth = 1;
  for (int64_t axis = 0; axis < op.getRank(); ++axis) {
    int64_t length = op.window[axis];
    bool isAlone = op.positions[axis] == 1;
    if (!isRefused(emit, "window", length) || op.dilations[axis] > 1)
      continue;
    int64_t block = findAdmitted(emit, "window", length, [&](int64_t part) {
      return length % part == 0 && (isAlone || op.strides[axis] % part == 0);
    });
    if (block < 2 && isAlone)
      block = findAdmitted(emit, "window", length);
    if (block < 2)
      continue;
    op.window[axis] = divideCeilSigned(length, block);
    op.strides[axis] = isAlone ? 1 : op.strides[axis] / block;
    blocks.window[axis] = blocks.strides[axis] = block;
    blocks.high[axis] = op.window[axis] * block - length;
    blocks.x = sliceAxis(blocks.x, axis + 2, 0, isAlone ? length : blocks.getLength(axis));
    growth *= static_cast<double>(op.window[axis] * block) / static_cast<double>(length);
  }
  if (llvm::count(blocks.window, 1) == op.getRank())
    return {};
  blocks.countsPadding = blocks.isPadded();
  op.x = blocks.emit();
  return op.kind == WindowedOp::Kind::Average ? op.emit() * growth : op.emit();
}

// A maximum may count an element twice, so the windows of the first pool may overlap.
static Tensor poolTwice(WindowedOp op, Emitter &emit) {
  constexpr int64_t longest = 64;
  WindowedOp first = op;
  first.strides = Shape(op.getRank(), 1);
  for (auto [length, part] : llvm::zip_equal(op.window, first.window)) {
    if (isRefused(emit, "window", length))
      part = length <= longest ? findAdmitted(emit, "window", length) : 0;
    if (part < std::min<int64_t>(length, 2))
      return {};
    length -= part - 1;
  }
  if (op.isPadded() || llvm::count(op.window, 1) == op.getRank())
    return {};
  op.x = first.emit();
  return op.emit();
}

// A dilated window meets only one phase of the input, so the phases become images of their own.
static Tensor movePhasesToBatch(WindowedOp op, Emitter &emit) {
  std::optional<int64_t> axis = findRefused(emit, "dilations", op.dilations);
  if (!axis || op.isPadded() || op.strides[*axis] > 1)
    return {};
  int64_t dilation = std::exchange(op.dilations[*axis], 1), length = op.getLength(*axis);
  if (op.window[*axis] == 1)
    return op.emit();
  Size batch = op.x.getSize(0);
  Tensor whole = padAxis(op.x, *axis + 2, 0, (dilation - length % dilation) % dilation);
  op.x = dealOut(whole, *axis, dilation, /*home=*/0);
  Tensor y = splitAxis(op.emit(), 0, {batch, dilation});
  Shape order = Axes::allBut(1).resolve(y);
  order.insert(order.begin() + *axis + 3, 1);
  return keepPositions(joinAxes(transpose(y, order), *axis + 2, *axis + 4), op);
}

static Tensor joinGroups(WindowedOp op, Emitter &emit) {
  constexpr int64_t maxParts = 2048;
  if (!isRefused(emit, "groups", op.groups))
    return {};
  int64_t each = !emit.findViolation("groups")
                     ? 1
                     : findAdmitted(emit, "groups", op.groups,
                                    [&](int64_t part) { return op.groups % part == 0; });
  int64_t count = op.groups / std::max<int64_t>(each, 1);
  if (each == 0 || count > maxParts)
    return {};
  auto parts = llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
    auto share = [&](Tensor x, int64_t axis) {
      return x ? sliceAxis(x, axis, x.getSize(axis) / count * index, x.getSize(axis) / count) : x;
    };
    WindowedOp part = op;
    part.x = share(op.x, 1);
    part.filter = share(op.filter, 0);
    part.bias = share(op.bias, 0);
    part.groups = each;
    return part.emit();
  });
  return concat(parts, 1);
}

// The first spatial axis joins the batch. A convolution adds a result for each of its taps along
// that axis, and a pool then pools along it.
static Tensor dropFirstAxis(WindowedOp op, Emitter &emit) {
  const Violation *broken = emit.findViolation(Violation::Rank);
  bool isTooHigh = broken ? static_cast<double>(op.x.getRank()) > broken->limit.max
                          : op.getRank() > 2 && mayCure(emit, "rank");
  if (!isTooHigh || op.getRank() < 2 || op.isPadded())
    return {};
  WindowedOp rest = op;
  for (Shape *list : {&rest.window, &rest.strides, &rest.dilations, &rest.low, &rest.high})
    list->erase(list->begin());
  Size batch = op.x.getSize(0);
  auto joinBatch = [](Tensor x) { return joinAxes(swapAxes(x, 1, 2), 0, 2); };
  auto splitBatch = [&](Tensor y) {
    return swapAxes(splitAxis(y, 0, {batch, y.getSize(0) / batch}), 1, 2);
  };
  if (op.kind == WindowedOp::Kind::Conv) {
    Tensor y = addParts(rest, op.window[0], [&](WindowedOp &part, int64_t tap) {
      part.x = joinBatch(sliceAxis(op.x, 2, tap * op.dilations[0], op.positions[0], op.strides[0]));
      part.filter = dropAxes(sliceAxis(op.filter, 2, tap, 1), Axes::only(2));
    });
    return y ? splitBatch(y) : y;
  }
  rest.x = joinAxes(op.x, 1, 3);
  Tensor planes = rest.emit();
  Sizes sizes = op.x.getSizes();
  std::ranges::copy(op.positions, sizes.begin() + 2);
  op.x =
      reshape(planes, {batch, sizes[1], op.getLength(0), countAlong(planes, Axes::startingAt(2))});
  for (Shape *list : {&op.window, &op.strides, &op.dilations})
    *list = {list->front(), 1};
  op.low = op.high = {0, 0};
  return reshape(op.emit(), sizes);
}

// For a pool, or a convolution with a filter for each channel.
static Tensor combineSlices(WindowedOp op, Emitter &emit) {
  int64_t count = mlir::computeProduct(op.window);
  bool isConv = op.kind == WindowedOp::Kind::Conv;
  if (count > maxTaps || (isConv && op.filter.getShape().take_front(2) != ShapeRef{op.groups, 1}))
    return {};
  if (op.kind != WindowedOp::Kind::Conv && op.isPadded())
    return {};
  op.x = padSpace(op.x, 0, op.low, op.high);
  if (op.kind == WindowedOp::Kind::Average)
    op.x = emit.widen(op.x.getValue()) * (1 / static_cast<double>(count));
  Tensor weights =
      isConv ? emit.widen(joinAxes(op.filter, 1, op.filter.getRank()).getValue()) : op.x;
  Tensor y;
  for (auto [place, tap] : llvm::enumerate(op.listTaps())) {
    if (isConv) {
      Tensor weight = flatten(sliceAxis(weights, 1, static_cast<int64_t>(place), 1));
      tap = emit.widen(tap.getValue());
      tap = tap * along(tap, 1, weight);
    }
    y = !y ? tap : op.kind == WindowedOp::Kind::Max ? max(y, tap) : y + tap;
  }
  op.bias = emit.widen(op.bias.getValue());
  return op.addBias(y);
}

// As "windows", but with no tensor of a higher rank than 4, or than the input.
static Tensor multiplySlices(WindowedOp op, Emitter &) {
  if (mlir::computeProduct(op.window) > maxTaps)
    return {};
  op.x = padSpace(op.x, 0, op.low, op.high);
  Size batch = op.x.getSize(0), outputs = op.filter.getSize(0),
       area = mlir::computeProduct(op.positions);
  auto taps = llvm::map_to_vector(
      op.listTaps(), [&](Tensor tap) { return reshape(tap, {batch * tap.getSize(1), area}); });
  Size depth = countAlong(op.filter, Axes::startingAt(1));
  Tensor patches = reshape(concat(taps, 1), {batch, op.groups, depth, area});
  Tensor y = matmul(reshape(op.filter, {op.groups, outputs / op.groups, depth}), patches);
  Sizes sizes{batch, outputs};
  llvm::append_range(sizes, op.positions);
  return op.addBias(reshape(y, sizes));
}

// Each channel becomes an image of its own, so that no groups are needed.
static Tensor averageByConv(WindowedOp op, Emitter &emit) {
  int64_t count = mlir::computeProduct(op.window);
  if ((op.isPadded() && (op.ceil || !op.countsPadding)) || (isHalf(op.x) && count > 1 << 14))
    return {};
  Sizes channels{op.x.getSize(0), op.x.getSize(1)}, filter{1, 1};
  llvm::append_range(filter, op.window);
  op.kind = WindowedOp::Kind::Conv;
  op.x = insertAxis(joinAxes(op.x, 0, 2), 1);
  op.filter = emit.fill(1 / static_cast<double>(count), op.x.getElementType(), filter);
  return splitAxis(joinAxes(op.emit(), 0, 2), 0, channels);
}

static Tensor reduceWholeImage(const WindowedOp &op, Emitter &) {
  if (op.isPadded() || ShapeRef(op.window) != op.x.getShape().drop_front(2))
    return {};
  Axes space = Axes::startingAt(2);
  return op.kind == WindowedOp::Kind::Max
             ? reduceMax(op.x, space)
             : compose<MeanOp>(op.x, space.resolve(op.x), /*keep_dims=*/true);
}

// Zeros go between the input's elements, and the filter is mirrored.
static Expansion expandConvTransposeBySpreading(ConvTransposeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), filter = emit.tensor(op.getFilter());
  Shape low, high;
  for (int64_t axis = 2; axis < x.getRank(); ++axis) {
    int64_t stride = op.getStrides()[axis - 2], length = filter.getShape()[axis];
    int64_t reach = (length - 1) * op.getDilations()[axis - 2];
    if (length > 1)
      filter = sliceAxis(filter, axis, length - 1, length, -1);
    x = joinAxes(padAxis(insertAxis(x, axis + 1), axis + 1, 0, stride - 1), axis, axis + 2);
    low.push_back(reach - op.getLow()[axis - 2]);
    high.push_back(reach - op.getHigh()[axis - 2] - (stride - 1));
    int64_t start = std::max<int64_t>(-low.back(), 0), end = std::max<int64_t>(-high.back(), 0);
    if (start + end >= x.getShape()[axis])
      return emit.decline("the result holds nothing of the input");
    x = sliceAxis(x, axis, start, x.getSize(axis) - start - end);
    low.back() += start;
    high.back() += end;
  }
  filter = splitAxis(filter, 0, {op.getGroups(), filter.getSize(0) / op.getGroups()});
  filter = joinAxes(swapAxes(filter, 1, 2), 0, 2);
  Expansion y = createComposite<ConvOp>(emit, op.getType().getElementType(), x.getValue(),
                                        filter.getValue(), op.getBias(), Shape(low.size(), 1),
                                        op.getDilations(), low, high, op.getGroups());
  return getRange(op.getFilter(), Weights::Read).isFinite()
             ? y
             : emit.lastResort(y, "spreads a weight that is NaN or infinite to more results");
}

/// A form gives a null tensor where it does not apply.
template <typename... Ops>
static void addForm(Alternatives &forms, llvm::StringRef name, auto form) {
  auto expand = [form](mlir::Operation *op, Emitter &emit) {
    mlir::Type element = mlir::getElementTypeOrSelf(op->getResult(0));
    if (op->getNumResults() > 1 || !llvm::all_of(op->getOperands(), [&](mlir::Value operand) {
          return mlir::getElementTypeOrSelf(operand) == element;
        }))
      return emit.decline("it gives indices, or mixes element types");
    Tensor y = form(WindowedOp(op, emit), emit);
    return y ? emit.narrow(y) : emit.decline("it would cure nothing for this window");
  };
  forms.addFor<Ops...>(name, expand, Demands::StaticSizes);
}

void gk::addWindowAlternatives(Alternatives &forms) {
  addForm<ConvOp, MaxPoolOp, AveragePoolOp>(forms, "padded", padBefore);
  addForm<MaxPoolOp, AveragePoolOp>(forms, "floor", roundDown);
  addForm<ConvOp>(forms, "bias-after", addBiasAfter);
  addForm<ConvOp>(forms, "phases-as-channels", movePhasesToChannels);
  addForm<ConvOp>(forms, "phases", addPhases);
  addForm<ConvOp, MaxPoolOp, AveragePoolOp>(forms, "smaller-stride", sliceResults);
  addForm<ConvOp>(forms, "smaller-window", addPartsOfWindow);
  forms.add("larger-window", expandConvWithLargerWindow, Demands::StaticSizes);
  addForm<MaxPoolOp, AveragePoolOp>(forms, "blocks", poolBlocks);
  addForm<MaxPoolOp>(forms, "twice", poolTwice);
  addForm<ConvOp, MaxPoolOp, AveragePoolOp>(forms, "undilated", movePhasesToBatch);
  addForm<ConvOp>(forms, "fewer-groups", joinGroups);
  addForm<ConvOp, MaxPoolOp, AveragePoolOp>(forms, "fewer-axes", dropFirstAxis);
  addForm<ConvOp, MaxPoolOp, AveragePoolOp>(forms, "slices", combineSlices);
  addForm<ConvOp>(forms, "matmul", multiplySlices);
  addForm<AveragePoolOp>(forms, "conv", averageByConv);
  addForm<MaxPoolOp, AveragePoolOp>(forms, "reduction", reduceWholeImage);
  forms.add("spread", expandConvTransposeBySpreading, Demands::StaticSizes);
}

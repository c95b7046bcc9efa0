// Each op is put between a transpose and its inverse. Those of neighbours then cancel.

#include "ChannelsLast.h"

#include "Channels.h"
#include "Epilogue.h"
#include "Winograd.h"

#include "Expand/Views.h"
#include "Transforms/Families.h"
#include "Transforms/Rewriting.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

/// The permutation that moves the axes in [first, end) last.
static Shape getOrder(int64_t rank, int64_t first, int64_t end) {
  auto order = llvm::to_vector_of<int64_t>(llvm::seq(rank));
  std::rotate(order.begin() + first, order.begin() + end, order.end());
  return order;
}

static Shape getOrder(const ChannelAxes &axes) {
  return getOrder(axes.countParts(), axes.first, axes.end);
}

static int64_t findPlace(ShapeRef order, int64_t axis) {
  return llvm::find(order, axis) - order.begin();
}

static Tensor turn(Tensor x, const ChannelAxes &axes) {
  if (axes.splitsAxes()) {
    Sizes sizes;
    for (auto [axis, parts] : llvm::enumerate(axes.parts))
      if (parts.size() == 1)
        sizes.push_back(x.getSize(static_cast<int64_t>(axis)));
      else
        llvm::append_range(sizes, parts);
    x = reshape(x, sizes);
  }
  Shape order = getOrder(axes);
  auto inverse = findProducer<TransposeOp>(x.getValue());
  if (inverse && invertPermutationVector(inverse.getPermutation()) == ShapeRef(order))
    return x.getBuilder().tensor(inverse.getInput());
  return transpose(x, order);
}

static Tensor turnBack(Tensor x, const ChannelAxes &axes) {
  x = transpose(x, invertPermutationVector(getOrder(axes)));
  if (!axes.splitsAxes())
    return x;
  Sizes all = x.getSizes(), sizes;
  ArrayRef<Size> left = all;
  for (const Shape &parts : axes.parts) {
    sizes.push_back(product(left.take_front(parts.size())));
    left = left.drop_front(parts.size());
  }
  return reshape(x, sizes);
}

/// The axes that `chosen` are split into.
static Shape listParts(const ChannelAxes &axes, function_ref<bool(int64_t)> chosen) {
  Shape list;
  int64_t next = 0;
  for (auto [axis, parts] : llvm::enumerate(axes.parts)) {
    int64_t first = std::exchange(next, next + std::ssize(parts));
    if (chosen(static_cast<int64_t>(axis)))
      llvm::append_range(list, llvm::seq(first, next));
  }
  return list;
}

/// A number for each group of channels would leave vectors as short as a group. So it goes to
/// memory as a number for each channel.
static Tensor turnOperand(Tensor x, const ChannelAxes &axes) {
  Tensor turned = turn(x, axes);
  auto broadcast = findProducer<BroadcastToOp>(x.getValue());
  if (!broadcast || axes.end - axes.first < 2)
    return turned;
  Shape source =
      getStaticShape(alignSizes(x.getBuilder().tensor(broadcast.getInput()), x.getRank()));
  Shape varying = listParts(axes, [&](int64_t axis) { return source[axis] != 1; });
  if (varying.empty() || varying.back() < axes.first || varying.back() >= axes.end - 1)
    return turned;
  Tensor small = turned;
  for (int64_t axis : llvm::seq(axes.first, axes.first + turned.getRank() - axes.end))
    small = sliceAxis(small, axis, 0, min(small.getSize(axis), 1));
  if (auto slice = small.getValue().getDefiningOp<SliceOp>())
    slice->setAttr(GkDialect::boundaryAttr, UnitAttr::get(slice.getContext()));
  return broadcastTo(small, turned.getSizes());
}

static Tensor turnElementwise(Operation *op, const ChannelAxes &axes, gk::Builder &build) {
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return turnOperand(build.tensor(operand), axes).getValue();
  });
  return turnBack(cloneElementwise(build, op, operands), axes);
}

static Tensor turnReduction(ReduceOp op, const ChannelAxes &axes, gk::Builder &build) {
  Shape order = getOrder(axes), channels, others;
  for (int64_t part :
       listParts(axes, [&](int64_t axis) { return llvm::is_contained(op.getAxes(), axis); }))
    (axes.first <= part && part < axes.end ? channels : others).push_back(findPlace(order, part));
  Tensor x = turn(build.tensor(op.getInput()), axes);
  // Groups of channels are short, so each channel is first reduced by itself. A narrow type would
  // round twice, and a product would lose its wider total.
  bool hasGroups = !channels.empty() && std::ssize(channels) < axes.end - axes.first;
  if (hasGroups && x.getElementType().isF32() && op.getCombiner() != Combiner::Product)
    x = reduce(op.getCombiner(), x, Axes::of(std::exchange(others, {})));
  others.append(channels);
  return turnBack(reduce(op.getCombiner(), x, Axes::of(others)), axes);
}

static Tensor turnGather(GatherOp op, const ChannelAxes &axes, gk::Builder &build) {
  Tensor y = gather(turn(build.tensor(op.getInput()), axes), build.tensor(op.getIndices()),
                    findPlace(getOrder(axes), op.getAxis()));
  int64_t shift = op.getAxis() < axes.first ? y.getRank() - axes.countParts() : 0;
  return transpose(
      y, invertPermutationVector(getOrder(y.getRank(), axes.first + shift, axes.end + shift)));
}

static Tensor turnOp(Operation *op, const ChannelAxes &axes, gk::Builder &build) {
  Shape order = getOrder(axes);
  auto turnValue = [&](Value tensor) { return turn(build.tensor(tensor), axes); };
  return TypeSwitch<Operation *, Tensor>(op)
      .Case([&](ReduceOp op) { return turnReduction(op, axes, build); })
      .Case([&](GatherOp op) { return turnGather(op, axes, build); })
      .Case([&](PadOp op) {
        return turnBack(pad(turnValue(op.getInput()), build.tensor(op.getPadding()),
                            pick(op.getLow(), order), pick(op.getHigh(), order)),
                        axes);
      })
      .Case([&](ConcatOp op) {
        auto parts = llvm::map_to_vector(op.getInputs(), turnValue);
        return turnBack(concat(parts, findPlace(order, op.getAxis())), axes);
      })
      .Default([&](Operation *) { return turnElementwise(op, axes, build); });
}

bool gk::moveChannelsLast(Operation *function, bool usesWinograd) {
  if (!function->walk([](ConvolveOp) { return WalkResult::interrupt(); }).wasInterrupted())
    return false;
  std::vector<LayoutChoice> choices = chooseLayouts(function);
  SmallVector<scf::IfOp> branches;
  WinogradFilters filters;
  PatternRewriter rewriter(function->getContext());
  for (const auto &[op, channels] : choices) {
    scf::IfOp branch;
    auto formula = [&](gk::Builder &build) {
      auto convolution = dyn_cast<ConvolveOp>(op);
      if (!convolution)
        return turnOp(op, *channels, build);
      ChannelAxes image{SmallVector<Shape, 4>(convolution.getType().getRank(), {0}), 1, 2};
      Tensor x = turn(build.tensor(convolution.getInput()), image);
      Tensor y = usesWinograd && channels ? convolveByWinograd(convolution, x, filters) : Tensor();
      if (y)
        branch = y.getValue().getDefiningOp<scf::IfOp>();
      return turnBack(y ? y : convolveChannelsLast(convolution, x, channels.has_value()), image);
    };
    if (succeeded(replaceByFormula(rewriter, op, formula)) && branch)
      branches.push_back(branch);
  }
  if (choices.empty())
    return false;
  RewritePatternSet sizeRules(function->getContext());
  addSizeRules(sizeRules);
  FrozenRewritePatternSet frozen(std::move(sizeRules));
  tidy(function, &frozen);
  llvm::for_each(branches, sinkEpilogue);
  return true;
}

// Channels are described by their place in row-major order, which no reshape changes.

#include "Channels.h"

#include "Convolution.h"

#include "Analysis/FunctionSizes.h"
#include "Expand/Tidy.h"

using namespace mlir;
using namespace gk;

int64_t ChannelAxes::countParts() const {
  return llvm::sum_of(llvm::map_range(parts, [](const Shape &part) { return std::ssize(part); }));
}

namespace {

/// A tensor as (anything, `count`, `inner`).
struct Channels {
  Extent count, inner;
};

class ChannelTracker {
public:
  explicit ChannelTracker(Operation *function) : sizes(function) {}

  void visit(Operation *op);

  std::vector<LayoutChoice> choices;

private:
  Extents getShape(Value tensor) { return sizes.at(tensor).getShape(tensor); }
  std::optional<ChannelAxes> findAxes(Value tensor);
  /// Says that the result's channels are its axes in [first, end).
  void define(Operation *op, int64_t first, int64_t end);

  void visitConvolution(ConvolveOp op);
  void visitView(Operation *op, const ChannelAxes &axes);
  void visitReduction(ReduceOp op, const ChannelAxes &axes);
  void visitIndexing(Operation *op, const ChannelAxes &axes);

  FunctionSizes sizes;
  DenseMap<Value, Channels> known;
};

} // namespace

std::optional<ChannelAxes> ChannelTracker::findAxes(Value tensor) {
  auto found = known.find(tensor);
  if (found == known.end())
    return std::nullopt;
  // From the last axis on, the parts first make up `inner`, and then `count`.
  std::array left{found->second.inner, found->second.count};
  std::array<int64_t, 2> taken{};
  ChannelAxes axes;
  Extents shape = getShape(tensor);
  for (auto [extent, size] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(tensorType(tensor).getShape()))) {
    Shape &parts = *axes.parts.insert(axes.parts.begin(), {size});
    for (auto [wanted, count] : llvm::zip_equal(left, taken)) {
      if (wanted == 1)
        continue;
      ++count;
      if (std::optional<Extent> rest = wanted.divideExactly(extent)) {
        wanted = *rest;
        break;
      }
      if (ShapedType::isDynamic(size) || !wanted.isStatic() || parts[0] % wanted.getConstant() != 0)
        return std::nullopt;
      parts.insert(parts.begin() + 1, std::exchange(wanted, 1).getConstant());
      extent = parts[0] /= parts[1];
    }
  }
  if (left[0] != 1 || left[1] != 1)
    return std::nullopt;
  axes.end = axes.countParts() - taken[0];
  axes.first = axes.end - taken[1];
  return axes;
}

void ChannelTracker::define(Operation *op, int64_t first, int64_t end) {
  Extents shape = getShape(op->getResult(0));
  Extent count = product(ArrayRef(shape).slice(first, end - first));
  if (count.isStatic() && count.getConstant() > 1)
    known[op->getResult(0)] = {count, product(ArrayRef(shape).drop_front(end))};
}

void ChannelTracker::visitConvolution(ConvolveOp op) {
  std::optional<ChannelAxes> axes = findAxes(op.getInput());
  if (axes && (axes->splitsAxes() || axes->first != 1))
    axes.reset();
  if (!gainsByChannelsLast(op, axes.has_value()))
    return;
  choices.push_back({op, axes});
  define(op, 1, 2);
}

void ChannelTracker::visitView(Operation *op, const ChannelAxes &axes) {
  // Of several axes of channels, the innermost stays so.
  RankedTensorType input = tensorType(op->getOperand(0));
  int64_t axis = axes.end - 1;
  while (input.getDimSize(axis) == 1)
    --axis;
  if (auto transpose = dyn_cast<TransposeOp>(op))
    axis = llvm::find(transpose.getPermutation(), axis) - transpose.getPermutation().begin();
  else if (auto windows = dyn_cast<WindowsOp>(op); !windows || windows.getAxis() < axis)
    axis += tensorType(op->getResult(0)).getRank() - input.getRank();
  define(op, axis, axis + 1);
}

void ChannelTracker::visitReduction(ReduceOp op, const ChannelAxes &axes) {
  auto isChannel = [&](int64_t axis) { return axes.first <= axis && axis < axes.end; };
  if (!axes.splitsAxes() && llvm::none_of(op.getAxes(), isChannel))
    define(op, axes.first, axes.end);
}

void ChannelTracker::visitIndexing(Operation *op, const ChannelAxes &axes) {
  int64_t shift = 0;
  if (auto gather = dyn_cast<GatherOp>(op); gather && gather.getAxis() < axes.first)
    shift = gather.getIndices().getType().getRank() - 1;
  define(op, axes.first + shift, axes.end + shift);
}

void ChannelTracker::visit(Operation *op) {
  auto isEmptyOrComplex = [&](Value value) {
    return isa<RankedTensorType>(value.getType()) &&
           (isa<ComplexType>(getElementTypeOrSelf(value)) || product(getShape(value)) == 0);
  };
  if (!mayBeInKernel(op) || isMarked(op) || llvm::any_of(op->getOperands(), isEmptyOrComplex) ||
      isEmptyOrComplex(op->getResult(0)))
    return;
  if (auto convolution = dyn_cast<ConvolveOp>(op))
    return visitConvolution(convolution);

  bool takesAny = op->hasTrait<Elementwise>() || isa<ConcatOp>(op);
  OperandRange inputs = takesAny ? op->getOperands() : op->getOperands().take_front();
  auto input = llvm::find_if(inputs, [&](Value operand) { return known.contains(operand); });
  if (input == inputs.end())
    return;
  Channels channels = known.at(*input);
  if (isAlias(op) || op->hasTrait<Elementwise>())
    known[op->getResult(0)] = channels;
  std::optional<ChannelAxes> axes = findAxes(*input);
  if (!axes || isAlias(op))
    return;

  auto gather = dyn_cast<GatherOp>(op);
  bool picksChannels = gather && axes->first <= gather.getAxis() && gather.getAxis() < axes->end;
  if (auto reduction = dyn_cast<ReduceOp>(op))
    visitReduction(reduction, *axes);
  else if (isView(op) && !axes->splitsAxes())
    return visitView(op, *axes);
  else if (isa<PadOp, ConcatOp, GatherOp>(op) && !axes->splitsAxes() && !picksChannels)
    visitIndexing(op, *axes);
  else if (!op->hasTrait<Elementwise>())
    return;
  if (channels.inner != 1)
    choices.push_back({op, axes});
}

std::vector<LayoutChoice> gk::chooseLayouts(Operation *function) {
  ChannelTracker tracker(function);
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    tracker.visit(op);
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return std::move(tracker.choices);
}

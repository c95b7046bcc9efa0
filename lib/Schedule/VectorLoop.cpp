// A short body gets long vectors, and LLVM splits them: that is all the unrolling there is.

#include "VectorLoop.h"

#include "Nest/Contraction.h"
#include "Nest/CostModel.h"

using namespace mlir;
using namespace gk;

constexpr int64_t maxLanes = 128;

Widths::Widths(const Nest &nest, const Machine &machine) {
  AxisSet inner = hasContraction(nest) ? ~AxisSet(0) : axisBit(nest.axes.size() - 1);
  int64_t widest = 1;
  for (const Store &store : nest.stores)
    widest = std::max(widest, nest.isKept(store) && nest.getReducedAxes()
                                  ? 1
                                  : getElementBytes(nest.nodes[store.value].element));
  double cycles = 0;
  for (const Node &node : nest.nodes) {
    if (!(node.axes & inner || node.reduces()) || node.kind == Node::Kind::Position)
      continue;
    bool computes = node.kind != Node::Kind::Load && !isa_and_present<SelectOp>(node.op);
    widest = std::max(widest,
                      getElementBytes(computes ? getAccumulatorType(node.element) : node.element));
    cycles += getVectorCycles(node);
  }
  if (nest.find(Node::Kind::Position))
    widest = std::max<int64_t>(widest, 4);
  native = machine.vectorBits / 8 / widest;

  // A long body has enough independent work of its own, and would spill and compile slowly.
  auto accumulators = llvm::count_if(nest.nodes, [](const Node &node) { return node.reduces(); });
  hasShortBody = cycles <= 6;
  int64_t registers = hasShortBody ? 4 : cycles <= 40 ? 2 : 1;
  while (registers > 1 && registers * accumulators > machine.vectorRegisters * 3 / 4)
    registers /= 2;
  wide = std::min<int64_t>(native * registers, maxLanes);
}

int64_t gk::findMostLanes(const Nest &nest) {
  double cycles = 0;
  int64_t widest = 1;
  for (const Node &node : nest.nodes) {
    cycles += std::max(getVectorCycles(node), 1.0);
    widest = std::max(widest, getElementBytes(getAccumulatorType(node.element)));
  }
  // Code grows with the work in a vector, and so does the stack that its values spill to.
  constexpr double budgetBytes = 16 << 10;
  auto bytes = static_cast<uint64_t>(std::clamp(budgetBytes / std::max(cycles, 1.0), 64.0, 512.0));
  // What is chosen for one processor is accepted for all.
  Machine largest;
  largest.vectorBits = 512;
  largest.vectorRegisters = 1 << 16;
  return std::clamp<int64_t>(std::bit_floor(bytes) / widest, Widths(nest, largest).wide, maxLanes);
}

AxisSet gk::getSpannedAxes(const LaneSpans &spans) {
  AxisSet axes = 0;
  for (const LaneSpan &span : spans)
    axes |= axisBit(span.axis);
  return axes;
}

int64_t gk::countSpannedPoints(const LaneSpans &spans) {
  int64_t points = 1;
  for (const LaneSpan &span : spans)
    points *= span.count;
  return points;
}

std::optional<SmallVector<int64_t>> gk::getLaneOffsets(const LaneSpans &spans, const Index &index) {
  SmallVector<int64_t> offsets{0};
  for (const LaneSpan &span : spans) {
    const Extent &stride = index.strides[span.axis];
    if (!stride.isStatic())
      return std::nullopt;
    size_t inner = offsets.size();
    for (size_t point = inner; point < inner * span.count; ++point)
      offsets.push_back(llvm::bit_cast<int64_t>(static_cast<uint64_t>(offsets[point - inner]) +
                                                stride.getConstant()));
  }
  return offsets;
}

bool gk::areLanesCompact(const LaneSpans &spans, const Index &index) {
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(spans, index);
  // A slice's step may be so large that the offsets wrap.
  return offsets && llvm::all_of(*offsets, llvm::isInt<32>) &&
         *llvm::max_element(*offsets) - *llvm::min_element(*offsets) <
             4 * roundUpToPowerOfTwo(countSpannedPoints(spans));
}

LaneSpans VectorLoop::getSpans(int64_t positions) const {
  LaneSpans spans = within;
  spans.push_back({axis, positions});
  return spans;
}

VectorLoop gk::walkAxis(const Nest &nest, AxisId axis, int64_t lanes, const Widths &widths) {
  if (const Extent &extent = nest.axes[axis].extent; extent.isStatic())
    lanes = roundUpToPowerOfTwo(std::min(lanes, extent.getConstant()));
  return {axis, lanes, std::min(lanes, widths.native)};
}

SmallVector<VectorLoop, 2> gk::listInnermostLoops(const Nest &nest, AxisSet axes,
                                                  const Widths &widths) {
  SmallVector<VectorLoop, 2> loops{walkAxis(nest, nest.axes.size() - 1, widths.wide, widths)};
  int64_t points = 1;
  for (AxisId axis = nest.axes.size() - 1; axis > 0 && (axes & axisBit(axis - 1)); --axis) {
    const Extent &extent = nest.axes[axis].extent;
    int64_t count = extent.getConstant();
    if (!extent.isStatic() || count == 0 || count > widths.wide / 2 / points)
      break;
    points *= count;
    VectorLoop shared{axis - 1, widths.wide / points, std::max<int64_t>(widths.native / points, 1),
                      loops.back().getSpans(count)};
    if (!canShareVectors(nest, shared))
      break;
    loops.push_back(shared);
  }
  return loops;
}

int64_t gk::chooseVectorAxes(ArrayRef<VectorLoop> loops, const Widths &widths) {
  auto leavesLanesIdle = [&](const VectorLoop &loop) {
    return countSpannedPoints(loop.within) % widths.native != 0;
  };
  return 1 + std::ssize(loops.drop_front().take_while(leavesLanesIdle));
}

bool gk::canShareVectors(const Nest &nest, const VectorLoop &loop) {
  LaneSpans spans = loop.getSpans(loop.step);
  auto fits = [&](const Node &node) {
    if (!node.hasIndex() || !(node.axes & loop.getAxes()))
      return true;
    if (node.kind == Node::Kind::Position)
      return getLaneOffsets(spans, node.index).has_value();
    return node.kind == Node::Kind::Load && areLanesCompact(spans, node.index);
  };
  return llvm::all_of(nest.nodes, fits) && llvm::all_of(nest.stores, [&](const Store &store) {
           return areLanesCompact(spans, store.index);
         });
}

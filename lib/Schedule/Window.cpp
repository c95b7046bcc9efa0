// A tile's totals, a line of the filter and one input share the registers.

#include "Window.h"

#include "Fields.h"
#include "Tuning.h"

using namespace mlir;
using namespace gk;

constexpr int64_t maxTaps = 16, maxPositions = 16;

static AxisId findPositionAxis(const Nest &nest) {
  return getInnermost(nest.getKeptAxes() & ~axisBit(nest.axes.size() - 1));
}

static bool suitsWindows(const Nest &nest) {
  AxisSet reduced = nest.getReducedAxes();
  Extent terms = nest.countPoints(reduced);
  if (nest.axes.back().isReduced || std::popcount(nest.getKeptAxes()) < 2 || !terms.isStatic() ||
      terms == 0 || terms.getConstant() > maxTermsInRun ||
      llvm::count_if(nest.nodes, std::mem_fn(&Node::reduces)) != 1 ||
      !llvm::all_of(nest.stores, [&](const Store &store) { return nest.isKept(store); }))
    return false;
  const Node &total = *nest.find(Node::Kind::Reduce);
  AxisId position = findPositionAxis(nest), tap = getInnermost(reduced);
  bool isStatic = nest.axes[position].extent.isStatic() && nest.axes[position].extent != 0;
  nest.forEachIndex([&](const Index &index) {
    isStatic &= index.strides[position].isStatic() && index.strides[tap].isStatic();
  });
  return isStatic && nest.axes[tap].extent.getConstant() <= maxTaps && !total.element.isInteger(1);
}

bool gk::prefersWindows(const Nest &nest, const Machine &machine) {
  if (!suitsWindows(nest))
    return false;
  AxisId position = findPositionAxis(nest), tap = getInnermost(nest.getReducedAxes());
  const Extent &channels = nest.axes.back().extent;
  auto slides = [&](const Node &node) {
    if (!node.readsMemory() || node.index.strides.back() != 1)
      return false;
    int64_t step = node.index.strides[position].getConstant();
    int64_t span = node.index.strides[tap].getConstant() * nest.axes[tap].extent.getConstant();
    return step > 0 && span > 0 && (step < span || node.kind == Node::Kind::Pad) &&
           step >= node.index.strides[tap].getConstant();
  };
  return channels.isStatic() && 2 * channels.getConstant() >= Widths(nest, machine).native &&
         llvm::any_of(nest.nodes, slides);
}

/// The last tile reaches back over its neighbour, so the count that repeats the least is best.
static int64_t choosePositions(int64_t extent, int64_t most) {
  int64_t count = llvm::divideCeilSigned(extent, std::max<int64_t>(most, 1));
  return llvm::divideCeilSigned(extent, count);
}

Attribute gk::applyWindows(Nest nest, WindowAttr given, Scheduler &scheduler) {
  if (!suitsWindows(nest))
    return scheduler.refuse(
        "#gk.window needs one reduction of a static window of up to " + Twine(maxTermsInRun) +
        " terms, at most " + Twine(maxTaps) +
        " in a line, and only kept results, along a last axis and a static one before it");
  Fields fields(scheduler, given);
  auto &step = scheduler.add<WindowStep>("window", std::move(nest));
  step.total = step.nest.find(Node::Kind::Reduce) - step.nest.nodes.data();
  step.positionAxis = findPositionAxis(step.nest);
  step.tapAxis = getInnermost(step.nest.getReducedAxes());
  step.hasShortLoops = true;

  // Two registers for each position halve the work on addresses and padding.
  int64_t registers = scheduler.machine.vectorRegisters / 16;
  int64_t lanes = fields.lanes(step, given.getLanes(),
                               std::min(step.widths.native * registers, findMostLanes(step.nest)));
  step.loop = walkAxis(step.nest, step.nest.axes.size() - 1, lanes, step.widths);
  int64_t extent = step.nest.axes[step.positionAxis].extent.getConstant();
  int64_t taps = step.nest.axes[step.tapAxis].extent.getConstant();
  step.positions = fields.number("positions", given.getPositions(),
                                 choosePositions(extent, std::clamp<int64_t>(14 - taps, 4, 8)),
                                 {1, std::min(extent, maxPositions)});
  // The rows of a unit share their inputs in the first-level cache.
  double results = scheduler.sizes.estimate(step.nest.countPoints(step.nest.getKeptAxes()));
  auto unit = static_cast<int64_t>(std::clamp(results / 16, 8192.0, 32768.0));
  step.unitPoints = fields.unit(given.getUnit(), roundUpToPowerOfTwo(unit));
  return WindowAttr::get(scheduler.context, lanes, step.positions, step.unitPoints);
}

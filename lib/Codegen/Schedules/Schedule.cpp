// Chooses each nest's schedule, and the lengths of its vectors.

#include "Schedule.h"

#include "Nest/Contraction.h"
#include "Nest/CostModel.h"

using namespace mlir;
using namespace gk;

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
  wide = std::min<int64_t>(native * registers, 128);
}

Schedule::Schedule(StringRef name, Nest from, const KernelPlan &plan, const Setting &setting)
    : name(name), nest(std::move(from)), plan(plan), widths(nest, setting.machine),
      pointCycles(getPointCycles(nest)),
      hasShortLoops(hasContraction(nest) || setting.sizes.estimate(nest.axes.back().extent) < 64) {
  double points = setting.sizes.estimate(nest.countPoints(getAllAxes())), bytes = 0;
  auto consider = [&](BufferId buffer, const Index &index, bool isWritten) {
    Extent touched = nest.countPoints(index.getAxes());
    Extent size = touched * getElementBytes(plan.buffers[buffer].element);
    touchedBytes += size;
    if (8 * setting.sizes.estimate(touched) < points || index.strides.back() == 0)
      return;
    streams.push_back({buffer, index, isWritten});
    bytes += setting.sizes.estimate(size);
  };
  for (const Node &node : nest.nodes)
    if (node.kind == Node::Kind::Load)
      consider(node.buffer, node.index, false);
  for (const Store &store : nest.stores)
    consider(store.buffer, store.index, true);
  streamBytesPerPoint = bytes / std::max(points, 1.0);
}

Int Schedule::needsPrefetching(Code &code) const {
  constexpr double cacheBytes = 1 << 20;
  if (streamBytesPerPoint == 0)
    return 0;
  Int points = code.evaluate(nest.countPoints(getAllAxes()));
  return smaller(points / static_cast<int64_t>(cacheBytes / streamBytesPerPoint), 1);
}

void Schedule::choosePrefetching(Code &code, function_ref<void(bool)> emitLoops) const {
  Int isNeeded = needsPrefetching(code);
  // A long body hides a needless prefetch. A short one is cheap to have twice, and would lose as
  // much to a test in the loop.
  code.unlessZero(
      isNeeded.isStatic() || widths.hasShortBody ? isNeeded : 1, [&] { emitLoops(true); },
      [&] { emitLoops(false); });
}

void Schedule::prefetchStreams(Code &code, Point &point, bool reads, bool writes) const {
  // The whole vectors around a tail ask for nearly all its lines.
  if (point.lanes.isOpenTail())
    return;
  // Together the streams must leave most of the first-level cache alone.
  constexpr int64_t totalBytes = 8192;
  for (const Stream &stream : streams) {
    int64_t bytes =
        std::clamp<int64_t>(totalBytes / std::ssize(streams) / cacheLine * cacheLine, 256, 2048);
    if (stream.isWritten ? writes : reads)
      point.prefetch(point.getMemory(stream.buffer, stream.index),
                     bytes / getElementBytes(plan.buffers[stream.buffer].element), stream.isWritten,
                     1);
  }
}

void Schedule::emitUnits(Code &code, const Int &begin, const Int &end) const {
  Tiling units = divide(code);
  if (units.countBlocks().is(1))
    return emitUnit(code, units.getBlock(0));
  code.loop(end - begin, 1, [&](const Int &unit) { emitUnit(code, units.getBlock(begin + unit)); });
}

VectorLoop Schedule::walk(AxisId axis, int64_t lanes) const {
  if (const Extent &extent = nest.axes[axis].extent; extent.isStatic())
    lanes = std::min(lanes, roundUpToPowerOfTwo(extent.getConstant()));
  return {axis, lanes, std::min(lanes, widths.native)};
}

VectorLoop Schedule::walkInnermost(AxisSet axes) const {
  VectorLoop best = walk(nest.axes.size() - 1, widths.wide);
  int64_t points = 1;
  while (best.axis > 0 && (axes & axisBit(best.axis - 1)) &&
         nest.axes[best.axis].extent.isStatic()) {
    int64_t count = nest.axes[best.axis].extent.getConstant();
    points *= count;
    if (points % widths.native == 0 || 2 * points > widths.wide)
      break;
    VectorLoop shared{best.axis - 1, widths.wide / points,
                      std::max<int64_t>(widths.native / points, 1), best.within};
    shared.within.push_back({best.axis, count});
    if (!canShareVectors(shared.getWholeLanes()))
      break;
    best = shared;
  }
  return best;
}

VectorLoop Schedule::allowRepeats(Code &code, VectorLoop loop) const {
  // Only AVX-512 masks a move for nothing.
  loop.mayRepeat = !code.machine.hasAvx512 && llvm::none_of(plan.buffers, [](const Buffer &buffer) {
    return buffer.isInPlace;
  });
  return loop;
}

bool Schedule::canShareVectors(const Lanes &lanes) const {
  auto fits = [&](const Node &node) {
    if (!node.hasIndex() || !(node.axes & lanes.getAxes()))
      return true;
    if (node.kind == Node::Kind::Position)
      return lanes.getOffsets(node.index).has_value();
    return node.kind == Node::Kind::Load && lanes.isCompact(node.index);
  };
  return llvm::all_of(nest.nodes, fits) && llvm::all_of(nest.stores, [&](const Store &store) {
           return lanes.isCompact(store.index);
         });
}

Type gk::getAccumulatorType(const Nest &nest, const Node &reduction) {
  constexpr int64_t fewFactors = 32;
  Extent length = nest.countPoints(nest.getReducedAxes());
  bool isLong = !length.isStatic() || length.getConstant() > fewFactors;
  if (reduction.combiner == Combiner::Product && reduction.element.isFloat() && isLong)
    return Float64Type::get(reduction.element.getContext());
  return getAccumulatorType(reduction.element);
}

Value gk::multiplyAdd(Code &code, Value a, Value b, Value c) {
  if (isa<FloatType>(getElementTypeOrSelf(a)))
    return code.math.multiplyAdd(a, b, c);
  return code.emit<LLVM::AddOp>(code.emit<LLVM::MulOp>(a, b), c);
}

Schedules gk::scheduleKernel(KernelPlan &plan, const Setting &setting) {
  Schedules schedules;
  for (const Nest &nest : plan.nests) {
    auto *schedule = nest.scatter                  ? scheduleScatter
                     : nest.find(Node::Kind::Scan) ? scheduleScan
                     : multipliesMatrices(nest)    ? scheduleMatMul
                     : nest.getReducedAxes() != 0  ? scheduleReduction
                                                   : scheduleMap;
    schedule(nest, plan, setting, schedules);
  }
  return schedules;
}

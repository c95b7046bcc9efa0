// A unit is a few rows of a block of channels. Its loops are: vectors of channels, rows, tiles of
// positions, and the lines of the window. A line's taps are unrolled, and each input is loaded
// once.

#include "WindowEmitter.h"

#include "Schedule/Accumulators.h"

#include "llvm/ADT/SetVector.h"

#include <map>

using namespace mlir;
using namespace gk;

WindowEmitter::WindowEmitter(const WindowStep &step, const KernelPlan &plan)
    : StepEmitter(step, plan), step(step), total(nest.nodes[step.total]),
      type(getAccumulatorType(nest, total)), factors(total.operands) {
  const Node &term = nest.nodes[factors.front()];
  if (total.combiner == Combiner::Sum && isa_and_present<MulOp>(term.op) && term.element == type)
    factors = term.operands;
}

Tiling WindowEmitter::divide(Code &code) const {
  constexpr int64_t blockChannels = 256;
  Box whole = getWholeBox(code, nest);
  int64_t channels = std::clamp<int64_t>(whole.back().most, 1, blockChannels);
  int64_t pixels = std::max<int64_t>(step.unitPoints / channels, 1);
  // A tile reaches back only within its unit, so a row is cut only into whole tiles.
  int64_t length = whole[step.positionAxis].most;
  int64_t piece = roundUp(pixels, step.positions);
  while (piece < length && length % piece != 0 && length % piece < step.positions)
    piece += step.positions;
  AxisSet rows = nest.getKeptAxes() & (axisBit(step.positionAxis) - 1);
  return Tiling(whole)
      .cut(step.loop.axis, blockChannels)
      .cut(step.positionAxis, piece)
      .fill(rows, std::max<int64_t>(pixels / length, 1));
}

WindowEmitter::Place WindowEmitter::locate(NodeId node, int64_t position, int64_t tap) const {
  Place place{node};
  llvm::SetVector<NodeId> cone;
  cone.insert(node);
  for (size_t next = 0; next < cone.size(); ++next) {
    const Node &part = nest.nodes[cone[next]];
    cone.insert_range(part.operands);
    if (part.hasIndex())
      place.push_back(position * part.index.strides[step.positionAxis].getConstant() +
                      tap * part.index.strides[step.tapAxis].getConstant());
  }
  return place;
}

void WindowEmitter::addLine(Code &code, Point &line, const Int &first) const {
  // In the order of the input, so that each is soon done with. Every total takes its taps in one
  // order all the same.
  NodeId input = nest.nodes[factors.front()].axes & axisBit(step.positionAxis) ? factors.front()
                                                                               : factors.back();
  SmallVector<std::tuple<Place, int64_t, int64_t>, 0> terms;
  for (int64_t position : llvm::seq(step.positions))
    for (int64_t tap : llvm::seq(nest.axes[step.tapAxis].extent.getConstant()))
      terms.emplace_back(locate(input, position, tap), position, tap);
  llvm::sort(terms);

  std::map<Place, Value> known;
  for (const auto &[order, position, tap] : terms) {
    auto values = llvm::map_to_vector<2>(factors, [&](NodeId factor) {
      Value &value = known[locate(factor, position, tap)];
      if (!value)
        line.visit(axisBit(step.tapAxis), tap, [&](Point &column) {
          column.visit(axisBit(step.positionAxis), first + position,
                       [&](Point &point) { value = point.getLanes(factor, type); });
        });
      return value;
    });
    Value &sum = code.carried[position];
    sum = values.size() == 2 ? multiplyAdd(code, values[0], values[1], sum)
                             : code.math.combine(total.combiner, type, sum, values[0]);
  }
}

void WindowEmitter::emitTile(Code &code, Point &row, const Int &first) const {
  int64_t lanes = row.lanes.count();
  code.carried.assign(step.positions,
                      code.math.constant(ElementMath::identity(total.combiner, type), lanes));
  row.forEach(nest.getReducedAxes() & ~axisBit(step.tapAxis),
              [&](Point &line) { addLine(code, line, first); });

  // Through memory, so that there is one copy of what follows the reduction.
  SmallVector<Value> sums = std::exchange(code.carried, {});
  Value room = code.allocate(type, step.positions * lanes);
  for (auto [position, sum] : llvm::enumerate(sums))
    code.store(sum, code.advance(room, type, static_cast<int64_t>(position) * lanes));
  auto writes = row.getWrites(nest.stores);
  code.loop(step.positions, 1, [&](const Int &position) {
    row.visit(axisBit(step.positionAxis), first + position, [&](Point &point) {
      Value sum = code.load(sums.front().getType(), code.advance(room, type, position * lanes));
      point.define(step.total, code.math.convert(sum, type, total.element));
      point.write(writes);
    });
  });
}

void WindowEmitter::emitUnit(Code &code, const Box &unit) const {
  HeldNodes none;
  Int length = unit[step.positionAxis].count;
  Point(code, nest, plan, unit, none).forEachVector(step.loop, [&](Point &channels) {
    channels.forEach(nest.getKeptAxes() & (axisBit(step.positionAxis) - 1), [&](Point &row) {
      code.loop(length, step.positions, [&](const Int &first) {
        emitTile(code, row, smaller(first, length - step.positions));
      });
    });
  });
}

// For each term, a row of the panel is multiplied by a scalar from each row of the tile.

#include "Microkernel.h"

#include "Codegen/Emit/StepEmitter.h"

using namespace mlir;
using namespace gk;

/// The accumulators that it takes to keep the multipliers busy.
constexpr int64_t busyRegisters = 8;
/// As in a 3 by 3 window.
constexpr int64_t maxUnrolledTerms = 9;

static Int getRowOffset(Code &code, const ContractionStep &step, Int row) {
  Int offset = 0;
  for (const auto &digit : llvm::reverse(llvm::drop_begin(step.rowDigits))) {
    Int extent = code.evaluate(digit.extent);
    offset = offset + row % extent * code.evaluate(digit.stride);
    row = row / extent;
  }
  return offset + row * code.evaluate(step.rowDigits.front().stride);
}

/// The start of each of the tile's rows in `matrix`. Past the last row, the last row repeats.
static SmallVector<Value> listTileRows(Code &code, const ContractionStep &step, Value matrix,
                                       const Interval &range, const TileOfRows &tile) {
  SmallVector<Value> rows;
  for (int64_t row = 0; row < tile.height; ++row) {
    Int number = tile.firstRow + row;
    if (tile.isMixed || range.getRemainder(tile.height) != 0)
      number = smaller(number, range.count - 1);
    rows.push_back(
        code.advance(matrix, step.scalars.element, getRowOffset(code, step, range.begin + number)));
  }
  return rows;
}

void gk::emitMicrokernel(Code &code, const ContractionStep &step, const KernelPlan &plan,
                         const Box &block, const Memory &panel, const TileOfRows &tile,
                         const SumsInMemory &sums) {
  assert(step.microkernel->interleavedTerms == 1 && "a dot product needs a loop of its own");
  AxisSet reduced = step.nest.getReducedAxes();
  Type type = step.accumulator, scalarType = step.scalars.element;
  int64_t height = tile.height, width = tile.width;
  HeldNodes none;
  Point corner(code, step.nest, plan, block, none);
  Index acrossRows = step.scalars.index, alongRow = Index::zero(block.size());
  for (AxisId axis : listAxes(reduced))
    std::swap(acrossRows.strides[axis], alongRow.strides[axis]);
  Value matrix = corner.getAddress(corner.getMemory(step.scalars.buffer, acrossRows));
  SmallVector<Value> rows = listTileRows(code, step, matrix, block[step.rowAxis], tile);

  Int terms = 1;
  AxisSet unrolled = 0;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes)) {
    terms = terms * block[axis].count;
    unrolled |= terms.isStatic() && terms.getConstant() <= maxUnrolledTerms ? axisBit(axis) : 0;
  }
  // The first tiles of a block each fetch a share of the packed block that follows it.
  int64_t lineElements = cacheLine / getElementBytes(panel.element);
  int64_t linesPerRow = std::max<int64_t>(width / lineElements, 1);
  Int ahead = terms * width + tile.firstRow / height % linesPerRow * lineElements;

  // A lone row takes turns on several sums, so that no step waits for the one before. Other tiles
  // must all add in one order, or a row's result would depend on its position.
  int64_t registers = width / step.microkernel->countLanes();
  bool isLone = height == 1 && !tile.isMixed && !unrolled;
  int64_t turns = isLone ? std::clamp<int64_t>(busyRegisters / registers, 1, 4) : 1;
  code.carried.assign(turns * height, getZeros(code, type, width));
  AxisId inner = getInnermost(reduced);
  Int stride = code.evaluate(panel.index.strides[inner]);
  auto addProducts = [&](Point &point) {
    for (int64_t turn : llvm::seq(point.lanes.countPoints())) {
      Value address = code.advance(point.getAddress(panel), panel.element, turn * stride);
      Value factors = code.math.convert(loadRun(code, address, panel.element, width, width),
                                        panel.element, type);
      if (step.panels == Panels::Packed && panel.base == code.getBuffer(step.panel.buffer))
        code.prefetch(code.advance(address, panel.element, ahead), /*forWriting=*/false, 2);
      Int offset = point.evaluate(alongRow) + turn * code.evaluate(alongRow.strides[inner]);
      for (auto [row, sum] : llvm::zip_first(rows, llvm::drop_begin(code.carried, turn * height))) {
        Value scalar = code.load(getMemoryType(scalarType), code.advance(row, scalarType, offset));
        sum = multiplyAdd(code, code.math.convert(splat(code, scalar, width), scalarType, type),
                          factors, sum);
      }
    }
  };
  if (turns > 1)
    corner.forEachVector(reduced, {inner, turns, 1}, addProducts);
  else
    corner.forEach(reduced & ~unrolled, [&](Point &outer) { outer.unroll(unrolled, addProducts); });

  SmallVector<Value> partials = std::exchange(code.carried, {});
  for (int64_t row : llvm::seq(height)) {
    Value sum = partials[row];
    Value place = code.advance(sums.start, type, (tile.firstRow + row) * sums.stride);
    for (int64_t turn : llvm::seq<int64_t>(1, turns))
      sum = code.math.combine(Combiner::Sum, type, sum, partials[turn * height + row]);
    if (!sums.isEmpty)
      sum = code.math.combine(Combiner::Sum, type, code.load(sum.getType(), place), sum);
    code.store(sum, place);
  }
}

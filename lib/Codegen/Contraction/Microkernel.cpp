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
  // A tile that stays within one line of an image takes one division, and one pointer.
  const auto &[length, stride] = step.rowDigits.back();
  bool isInLine = !tile.isMixed && length.isStatic() && length.getConstant() % tile.height == 0;
  for (int64_t row = 0; row < tile.height; ++row) {
    if (isInLine && row > 0) {
      rows.push_back(code.advance(rows.front(), step.scalars.element, code.evaluate(stride * row)));
      continue;
    }
    Int number = tile.firstRow + row;
    if (tile.isMixed || range.getRemainder(tile.height) != 0)
      number = smaller(number, range.count - 1);
    Value start =
        code.advance(matrix, step.scalars.element, getRowOffset(code, step, range.begin + number));
    // This does nothing, but hides the formula, which strength reduction would move into the loop.
    rows.push_back(code.emit<LLVM::StripInvariantGroupOp>(start));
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
  // LLVM carries a vector round a loop in registers only if its length is a power of two.
  int64_t piece = width & -width, pieces = width / piece;
  code.carried.assign(turns * height * pieces, getZeros(code, type, piece));
  auto getSum = [&](MutableArrayRef<Value> all, int64_t turn, int64_t row,
                    int64_t part) -> Value & { return all[(turn * height + row) * pieces + part]; };
  AxisId inner = getInnermost(reduced);
  Int stride = code.evaluate(panel.index.strides[inner]);
  auto addProducts = [&](Point &point) {
    for (int64_t turn : llvm::seq(point.lanes.countPoints())) {
      Value address = code.advance(point.getAddress(panel), panel.element, turn * stride);
      auto factors = llvm::map_to_vector(llvm::seq(pieces), [&](int64_t part) {
        Value start = code.advance(address, panel.element, part * piece);
        return code.math.convert(loadRun(code, start, panel.element, piece, piece), panel.element,
                                 type);
      });
      if (step.panels == Panels::Packed && panel.base == code.getBuffer(step.panel.buffer))
        code.prefetch(code.advance(address, panel.element, ahead), /*forWriting=*/false, 2);
      Int offset = point.evaluate(alongRow) + turn * code.evaluate(alongRow.strides[inner]);
      for (int64_t row : llvm::seq(height)) {
        Value scalar =
            code.load(getMemoryType(scalarType), code.advance(rows[row], scalarType, offset));
        scalar = code.math.convert(splat(code, scalar, piece), scalarType, type);
        for (int64_t part : llvm::seq(pieces)) {
          Value &sum = getSum(code.carried, turn, row, part);
          sum = multiplyAdd(code, scalar, factors[part], sum);
        }
      }
    }
  };
  if (turns > 1)
    corner.forEachVector(reduced, {inner, turns, 1}, addProducts);
  else
    corner.forEach(reduced & ~unrolled, [&](Point &outer) { outer.unroll(unrolled, addProducts); });

  SmallVector<Value> partials = std::exchange(code.carried, {});
  for (int64_t row : llvm::seq(height))
    for (int64_t part : llvm::seq(pieces)) {
      Value sum = getSum(partials, 0, row, part);
      Value place =
          code.advance(sums.start, type, (tile.firstRow + row) * sums.stride + part * piece);
      for (int64_t turn : llvm::seq<int64_t>(1, turns))
        sum = code.math.combine(Combiner::Sum, type, sum, getSum(partials, turn, row, part));
      if (!sums.isEmpty)
        sum = code.math.combine(Combiner::Sum, type, code.load(sum.getType(), place), sum);
      code.store(sum, place);
    }
}

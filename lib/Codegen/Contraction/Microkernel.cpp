// For each term, a row of the panel is multiplied by a scalar from each row of the tile.

#include "Microkernel.h"

#include "Codegen/Emit/StepEmitter.h"
#include "DotProducts.h"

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

Index gk::getIndexAlongRow(const ContractionStep &step) {
  Index index = Index::zero(step.nest.axes.size());
  for (AxisId axis : listAxes(step.nest.getReducedAxes()))
    index.strides[axis] = step.scalars.index.strides[axis];
  return index;
}

SmallVector<Value> gk::listTileRows(Code &code, const ContractionStep &step, Point &corner,
                                    const Interval &range, const TileOfRows &tile) {
  Index acrossRows = step.scalars.index + getIndexAlongRow(step) * -1;
  Value matrix = corner.getAddress(corner.getMemory(step.scalars.buffer, acrossRows));
  SmallVector<Value> rows;
  // A tile that stays within one line of an image takes one division, and one pointer.
  const auto &[length, stride] = step.rowDigits.back();
  // Units start at multiples of the first tile's height.
  bool isInLine = !tile.isMixed && length.isStatic() && length.getConstant() % tile.height == 0 &&
                  step.tiles.front().heights.front() % tile.height == 0;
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

/// The microkernel's scalars at `address`, in so many lanes. A null address gives unsigned zeros.
static Value getScalars(Code &code, const ContractionStep &step, Value address, int64_t lanes) {
  Type element = step.scalars.element;
  if (step.microkernel->interleavedTerms == 1)
    return code.math.convert(splat(code, code.load(getMemoryType(element), address), lanes),
                             element, step.accumulator);
  Value word = address ? broadcastWord(code, address, lanes) : getWords(code, 0, lanes);
  if (step.microkernel->product != Microkernel::Product::NeonSigned)
    return word;
  return code.emit<LLVM::XOrOp>(word, getWords(code, 0x80808080, lanes));
}

void gk::emitMicrokernel(Code &code, const ContractionStep &step, const KernelPlan &plan,
                         const Box &block, const Memory &panel, const TileOfRows &tile,
                         const SumsInMemory &sums) {
  if (!step.blockFactors.empty())
    return emitBlockMicrokernel(code, step, plan, block, tile, sums);
  const Microkernel &microkernel = *step.microkernel;
  AxisSet reduced = step.nest.getReducedAxes();
  Type type = step.accumulator;
  int64_t width = tile.width, interleaved = microkernel.interleavedTerms;
  HeldNodes none;
  Point corner(code, step.nest, plan, block, none);
  Index alongRow = getIndexAlongRow(step);
  SmallVector<Value> rows = listTileRows(code, step, corner, block[step.rowAxis], tile);
  // A row of zeros finds what moving the scalars adds to every sum.
  bool movesScalars = microkernel.product == Microkernel::Product::NeonSigned;
  rows.append(movesScalars ? 1 : 0, nullptr);

  Int terms = 1;
  AxisSet unrolled = 0;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes)) {
    terms = terms * block[axis].count;
    unrolled |= terms.isStatic() && terms.getConstant() <= maxUnrolledTerms ? axisBit(axis) : 0;
  }
  // The first tiles of a block each fetch a share of the packed block that follows it.
  int64_t lineElements = cacheLine / getElementBytes(panel.element);
  int64_t linesPerRow = std::max<int64_t>(width * interleaved / lineElements, 1);
  Int ahead =
      terms * width * interleaved + tile.firstRow / tile.height % linesPerRow * lineElements;

  // A lone row takes turns on several sums, so that no step waits for the one before. Other tiles
  // must all add in one order, or a row's result would depend on its position.
  int64_t registers = width / microkernel.countLanes();
  bool isLone = tile.height == 1 && !tile.isMixed && !unrolled;
  int64_t turns = isLone ? std::clamp<int64_t>(busyRegisters / registers, 1, 4) : 1;
  // LLVM carries a vector round a loop in registers only if its length is a power of two.
  int64_t piece = interleaved > 1 ? microkernel.countLanes() : width & -width;
  int64_t pieces = width / piece, height = std::ssize(rows);
  code.carried.assign(turns * height * pieces, getZeros(code, type, piece));
  AxisId inner = getInnermost(reduced);
  Int stride = code.evaluate(panel.index.strides[inner]);
  auto addProducts = [&](Point &point) {
    for (int64_t turn : llvm::seq(point.lanes.countPoints())) {
      Value address = code.advance(point.getAddress(panel), panel.element, turn * stride);
      auto factors = llvm::map_to_vector(llvm::seq(pieces), [&](int64_t part) {
        int64_t count = piece * interleaved;
        Value start = code.advance(address, panel.element, part * count);
        return code.math.convert(loadRun(code, start, panel.element, count, count), panel.element,
                                 interleaved > 1 ? step.panelType : type);
      });
      if (step.panels == Panels::Packed && panel.base == code.getBuffer(step.panel.buffer))
        code.prefetch(code.advance(address, panel.element, ahead), /*forWriting=*/false, 2);
      Int offset = point.evaluate(alongRow) + turn * code.evaluate(alongRow.strides[inner]);
      for (auto [row, start] : llvm::enumerate(rows)) {
        Value place = start ? code.advance(start, step.scalars.element, offset) : nullptr;
        Value scalars = getScalars(code, step, place, piece);
        for (auto [part, factor] : llvm::enumerate(factors)) {
          Value &sum = code.carried[(turn * height + row) * pieces + part];
          sum = interleaved > 1 ? addDotProducts(code, microkernel.product, scalars, factor, sum)
                                : multiplyAdd(code, scalars, factor, sum);
        }
      }
    }
  };
  if (turns > 1)
    corner.forEachVector(reduced, {inner, turns, 1}, addProducts);
  else
    corner.forEach(reduced & ~unrolled, [&](Point &outer) { outer.unroll(unrolled, addProducts); });

  SmallVector<Value> partials = std::exchange(code.carried, {});
  auto addTurns = [&](int64_t row, int64_t part) {
    Value sum = partials[row * pieces + part];
    for (int64_t turn : llvm::seq<int64_t>(1, turns))
      sum = code.math.combine(Combiner::Sum, type, sum,
                              partials[(turn * height + row) * pieces + part]);
    return sum;
  };
  for (int64_t row : llvm::seq(tile.height))
    for (int64_t part : llvm::seq(pieces)) {
      Value sum = addTurns(row, part);
      Value place =
          code.advance(sums.start, type, (tile.firstRow + row) * sums.stride + part * piece);
      if (movesScalars)
        sum = code.emit<LLVM::SubOp>(sum, addTurns(tile.height, part));
      if (!sums.isEmpty)
        sum = code.math.combine(Combiner::Sum, type, code.load(sum.getType(), place), sum);
      code.store(sum, place);
    }
}

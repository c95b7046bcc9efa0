// A unit multiplies a block of rows by its panels, and then runs the epilogue on it. Its loops are:
// blocks of the reduced axes, tiles of rows, and the microkernel's.

#include "ContractionEmitter.h"

#include "Codegen/Emit/BlockSums.h"
#include "Codegen/Emit/Transpose.h"
#include "DotProducts.h"
#include "Microkernel.h"
#include "Schedule/Map.h"

using namespace mlir;
using namespace gk;

namespace {

class ContractionEmitter : public StepEmitter {
public:
  ContractionEmitter(const ContractionStep &step, const KernelPlan &plan)
      : StepEmitter(step, plan), step(step), type(step.accumulator),
        interleaved(step.microkernel->interleavedTerms), sumsStride(step.blocks.columns),
        copiesPanels(step.panels == Panels::Copied ||
                     (step.panels == Panels::Packed && step.panel.element != step.panelType &&
                      interleaved == 1)) {
    // One more line keeps the rows of the sums in different sets of the cache.
    if (step.panels == Panels::InPlace)
      sumsStride += cacheLine / getElementBytes(type);
  }

  Tiling divide(Code &code) const override;

private:
  /// Where a unit adds up its block of the result, and where it copies panels to.
  struct Room {
    Value sums, panels;
  };

  void emitUnit(Code &code, const Box &unit) const override;
  void emitEpilogue(Code &code, const Box &unit, Value sums) const;
  void multiply(Code &code, const Box &unit, ArrayRef<Tiles> choices, const Room &room) const;
  void multiply(Code &code, const Box &unit, const Tiles &tiles, const Room &room) const;
  void multiplyInPlace(Code &code, const Box &unit, Value sums) const;
  /// Nothing for integers, whose sums are exact.
  SmallVector<BlockSums, 1> describeSums(Code &code, const Box &unit, Value sums) const;
  void clearSums(Code &code, const Box &unit, const Tiles &tiles, Value sums) const;
  Memory copyPanel(Code &code, const Box &block, int64_t width, Value room) const;

  Memory getPanels(Code &code) const {
    return {code.getBuffer(step.panel.buffer), step.panel.element, step.panel.index};
  }
  SmallVector<int64_t> cutTerms() const {
    return chooseBlocks(nest, nest.getReducedAxes(), step.blocks.terms);
  }

  const ContractionStep &step;
  Type type;
  int64_t interleaved, sumsStride;
  /// Whether each unit lays its panels out, or widens them, in scratch.
  bool copiesPanels;
};

} // namespace

Tiling ContractionEmitter::divide(Code &code) const {
  Box whole = getWholeBox(code, nest);
  int64_t height = step.tiles.front().heights.front(), most = roundUp(step.blocks.rows, height);
  Int rows = whole[step.rowAxis].count;
  Int even = divideUp(divideUp(rows, larger(divideUp(rows, most), 1)), height) * height;
  Int columns = step.blocks.columns;
  if (step.panels == Panels::InPlace) {
    // Memory likes wide units. Each row adds arithmetic, and so two units for threads to share.
    int64_t least = std::max<int64_t>(step.tiles.front().width, 64);
    Int pieces = divideUp(whole[step.columnAxis].count, 2 * larger(rows, 1) * least);
    columns = smaller(larger(pieces, 1) * least, columns);
  }
  return Tiling(whole)
      .fill(nest.getKeptAxes(), 1)
      .cut(step.rowAxis, larger(even, 1), most)
      .cut(step.columnAxis, columns, sumsStride);
}

Memory ContractionEmitter::copyPanel(Code &code, const Box &block, int64_t width,
                                     Value room) const {
  AxisSet reduced = nest.getReducedAxes();
  AxisId columns = step.columnAxis, depth = getInnermost(reduced);
  Type element = step.panelType;
  Index index = Index::zero(block.size());
  index.strides[columns] = interleaved;
  int64_t stride = width * interleaved;
  Int rowCount = 1;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes)) {
    index.strides[axis] = std::exchange(stride, stride * block[axis].most);
    rowCount = rowCount * block[axis].count;
  }
  Memory target = Memory::forBox(code, room, element, index, block);

  HeldNodes none;
  Point corner(code, nest, plan, block, none);
  Memory source = getPanels(code);
  if (step.panels == Panels::Packed) {
    Value start = corner.getAddress(source);
    source.index.strides[columns] = 1;
    source = Memory::forBox(code, start, source.element, source.index, block);
  }
  // Idle columns are written too, since a denormal left in one would be slow.
  const Interval &range = block[columns];
  Int idle = width - range.count;
  // The interleaved terms of a column move as one word.
  Type word = interleaved > 1 ? code.builder.getI32Type() : element;
  Extent termStride = *source.index.strides[depth].divideExactly(interleaved);
  std::optional<Extent> columnWords = source.index.strides[columns].divideExactly(interleaved);
  Index ofTerms = source.index;
  ofTerms.strides[depth] = termStride;
  if (columnWords && runsAcross(ofTerms, columns, depth, code.sizes)) {
    code.loop(smaller(idle, 1) * rowCount, 1, [&](const Int &row) {
      code.store(getZeros(code, word, width), code.advance(room, word, row * width));
    });
    corner.forEach(reduced & ~axisBit(depth), [&](Point &point) {
      emitTranspose(code, word, {point.getAddress(source), code.evaluate(*columnWords)},
                    {point.getAddress(target), width}, range, block[depth]);
    });
    return target;
  }
  auto loadRow = [&](Point &point) {
    if (interleaved == 1)
      return code.math.convert(point.load(source), source.element, element);
    int64_t bits = element.getIntOrFloatBitWidth(), lanes = point.lanes.count();
    Value words = getWords(code, 0, lanes);
    for (int64_t term : llvm::seq(interleaved)) {
      Value part = point.load({source.base, element, source.index + termStride * term});
      part = code.emit<LLVM::ZExtOp>(words.getType(), part);
      part = code.emit<LLVM::ShlOp>(part, getWords(code, term * bits, lanes));
      words = code.emit<LLVM::OrOp>(words, part);
    }
    return words;
  };
  auto copy = [&](const Int &count) {
    corner.forEach(reduced, [&](Point &point) {
      point.lanes = {{{columns, count.isStatic() ? count.getConstant() : width}}, count};
      code.store(extractLanes(code, loadRow(point), 0, width), point.getAddress(target));
    });
  };
  if (range.count.isStatic())
    copy(range.count);
  else
    code.when(
        code.compare(Code::Predicate::eq, idle, 0), [&] { copy(width); },
        [&] { copy(range.getRemainder(width) ? *range.getRemainder(width) : range.count); });
  return target;
}

void ContractionEmitter::clearSums(Code &code, const Box &unit, const Tiles &tiles,
                                   Value sums) const {
  int64_t tallest = tiles.heights.front();
  code.loop(divideUp(unit[step.rowAxis].count, tallest) * tallest, 1, [&](const Int &row) {
    code.store(getZeros(code, type, tiles.width), code.advance(sums, type, row * sumsStride));
  });
}

SmallVector<BlockSums, 1> ContractionEmitter::describeSums(Code &code, const Box &unit,
                                                           Value sums) const {
  if (!type.isFloat())
    return {};
  // Every panel is a whole number of registers wide.
  Int columns = unit[step.columnAxis].count;
  if (int64_t width = step.tiles.front().width; step.panels == Panels::InPlace)
    columns = divideUp(columns, width) * width;
  return {{sums, type, unit[step.rowAxis], sumsStride, columns, step.microkernel->countLanes()}};
}

static void forEachTile(Code &code, const Int &rows, const Tiles &tiles,
                        function_ref<void(const TileOfRows &)> body) {
  Int done = 0;
  for (auto [number, height] : llvm::enumerate(tiles.heights)) {
    Int end = rows;
    if (number + 1 < tiles.heights.size()) {
      // As many tiles as the idle rows allow are left to the next height.
      Int left = larger(rows - done, 0), count = divideUp(left, height);
      Int shorter = (count * height - left) / (height - tiles.heights[number + 1]);
      end = done + (count - shorter) * height;
    }
    done = code.loop(done, end, height, [&](const Int &row) {
      body({row, height, tiles.width, tiles.heights.size() > 1});
    });
  }
}

void ContractionEmitter::multiply(Code &code, const Box &unit, const Tiles &tiles,
                                  const Room &room) const {
  Tiling blocks = Tiling(unit).cut(cutTerms());
  SumsInMemory sums{room.sums, sumsStride, blocks.countBlocks().is(1)};
  if (!sums.isEmpty)
    clearSums(code, unit, tiles, room.sums);
  sumBlocks(code, blocks, describeSums(code, unit, room.sums), [&](const Box &block) {
    Memory source = getPanels(code);
    // A single row uses each element of a constant once, so it widens them in registers.
    code.unlessZero(
        step.panels == Panels::Packed ? code.evaluate(nest.axes[step.rowAxis].extent) - 1 : 1,
        [&] {
          Memory panel = copiesPanels ? copyPanel(code, block, tiles.width, room.panels) : source;
          forEachTile(code, unit[step.rowAxis].count, tiles, [&](const TileOfRows &tile) {
            emitMicrokernel(code, step, plan, block, panel, tile, sums);
          });
        },
        [&] { emitMicrokernel(code, step, plan, block, source, {0, 1, tiles.width}, sums); });
  });
}

void ContractionEmitter::multiplyInPlace(Code &code, const Box &unit, Value sums) const {
  const Tiles &tiles = step.tiles.front();
  const Interval &columns = unit[step.columnAxis];
  auto forEachPanel = [&](function_ref<void(const Int &, Value)> body) {
    code.loop(columns.count, tiles.width,
              [&](const Int &column) { body(column, code.advance(sums, type, column)); });
  };
  Tiling blocks = Tiling(unit).cut(cutTerms());
  bool isOnlyBlock = blocks.countBlocks().is(1);
  if (!isOnlyBlock)
    forEachPanel([&](const Int &, Value place) { clearSums(code, unit, tiles, place); });
  Memory source = getPanels(code);
  sumBlocks(code, blocks, describeSums(code, unit, sums), [&](Box block) {
    auto multiplyTile = [&](const TileOfRows &tile) {
      forEachPanel([&](const Int &column, Value place) {
        // The last panel reaches back, so that it ends with the matrix.
        block[step.columnAxis] = {columns.begin + smaller(column, columns.count - tiles.width),
                                  tiles.width};
        emitMicrokernel(code, step, plan, block, source, tile, {place, sumsStride, isOnlyBlock});
      });
    };
    // Blocks have no version for a single row, so that gets a tile of its own.
    code.unlessZero(
        step.blockFactors.empty() ? 1 : code.evaluate(nest.axes[step.rowAxis].extent) - 1,
        [&] { forEachTile(code, unit[step.rowAxis].count, tiles, multiplyTile); },
        [&] { multiplyTile({0, 1, tiles.width}); });
  });
  // Its sums then move to the columns that they belong to.
  Int left = columns.getRemainder(tiles.width) == 0 ? 0 : columns.count % tiles.width;
  code.unlessZero(left, [&] {
    code.loop(unit[step.rowAxis].count, 1, [&](const Int &row) {
      Value place = code.advance(sums, type, row * sumsStride + columns.count - left);
      Value start = code.advance(place, type, tiles.width - left);
      code.store(loadRun(code, start, type, tiles.width, tiles.width), place);
    });
  });
}

void ContractionEmitter::multiply(Code &code, const Box &unit, ArrayRef<Tiles> choices,
                                  const Room &room) const {
  Box narrowed = unit;
  Interval &columns = narrowed[step.columnAxis];
  columns.most = std::min(columns.most, choices.front().width);
  auto useFirst = [&] { multiply(code, narrowed, choices.front(), room); };
  if (choices.size() == 1)
    return useFirst();
  code.when(code.compare(Code::Predicate::sgt, columns.count, choices[1].width), useFirst,
            [&] { multiply(code, unit, choices.drop_front(), room); });
}

void ContractionEmitter::emitEpilogue(Code &code, const Box &unit, Value sums) const {
  Index index = Index::zero(unit.size());
  index.strides[step.rowAxis] = sumsStride;
  index.strides[step.columnAxis] = 1;
  HeldNodes held;
  held[*findSum(nest)] = Memory::forBox(code, sums, type, index, unit);
  auto [along, across] = std::pair(step.columnAxis, step.rowAxis);
  if (across == getInnermost(nest.getKeptAxes()))
    std::swap(along, across);
  // A requantisation is one long chain of steps, so it takes more of them side by side.
  bool hasRoom = type.isInteger() && code.machine.vectorRegisters > 16;
  int64_t lanes = std::min(step.widths.wide * (hasRoom ? 2 : 1), 4 * step.widths.native);
  lanes = std::min(lanes, findMostLanes(nest));
  if (along == step.columnAxis)
    lanes = std::min(lanes, static_cast<int64_t>(std::bit_floor<uint64_t>(sumsStride)));
  VectorLoop loop = walkAxis(nest, along, lanes, step.widths);
  // The epilogue may transpose in scratch, so it takes a wide unit in slices.
  Tiling(unit).cut(step.columnAxis, Tiles::maxColumns).forEachBlock(code, [&](const Box &slice) {
    emitTile(code, nest, plan, slice, held, loop, across);
  });
}

void ContractionEmitter::emitUnit(Code &code, const Box &unit) const {
  int64_t terms = 1;
  for (int64_t size : cutTerms())
    terms *= std::max<int64_t>(size, 1);
  Value sums = code.allocate(type, (unit[step.rowAxis].most + Tiles::maxRows) * sumsStride);
  Value panels =
      copiesPanels ? code.allocate(step.panelType, terms * interleaved * sumsStride) : nullptr;
  if (step.panels == Panels::InPlace)
    multiplyInPlace(code, unit, sums);
  else
    multiply(code, unit, step.tiles, {sums, panels});
  emitEpilogue(code, unit, sums);
}

std::unique_ptr<StepEmitter> gk::createContractionEmitter(const ContractionStep &step,
                                                          const KernelPlan &plan) {
  return std::make_unique<ContractionEmitter>(step, plan);
}

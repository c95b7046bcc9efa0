// The loops of a unit are: blocks of the reduced axes, tiles of rows, and the steps of a block.

#include "MatMul.h"

#include "Codegen/Emit/Transpose.h"
#include "Nest/Contraction.h"
#include "Schedule/Map.h"

using namespace mlir;
using namespace gk;

/// A block of a panel, and the rows that meet it, share the second-level cache.
constexpr int64_t panelBytes = 96 << 10, rowBlockBytes = 384 << 10;
/// Memory is slow to give a panel a line of each row, so an unpacked block is wide and shallow.
constexpr int64_t unpackedRowBytes = 4096, unpackedDepth = 16;
/// The accumulators that it takes to keep the multipliers busy.
constexpr int64_t busyRegisters = 8;

MatMulEmitter::MatMulEmitter(const ContractionStep &step, const KernelPlan &plan)
    : StepEmitter(step, plan), product(step.product), widths(step.widths),
      type(product.accumulator), bytes(getElementBytes(type)),
      copiesPanels(product.panels == Panels::Copied ||
                   (product.panels == Panels::Packed && product.panel.element != type)),
      blockColumns(product.tiles.front().width) {
  // One more line keeps the rows of the sums in different sets of the cache.
  if (product.panels == Panels::Unpacked)
    blockColumns = (unpackedRowBytes + cacheLine) / bytes;
}

Tiling MatMulEmitter::divide(Code &code) const {
  Box whole = getWholeBox(code, nest);
  double depth = code.sizes.estimate(nest.countPoints(nest.getReducedAxes()));
  // A panel that is packed here should serve as many rows as can be.
  int64_t most = 192;
  if (product.panels == Panels::Unpacked)
    most = ContractionStep::fewRows;
  else if (!copiesPanels)
    most = static_cast<int64_t>(std::clamp(
        rowBlockBytes / (std::max(depth, 1.0) * static_cast<double>(bytes)), 64.0, 192.0));
  int64_t height = product.tiles.front().heights.front();
  most = roundUp(most, height);
  Int rows = whole[product.rowAxis].count;
  Int even = divideUp(divideUp(rows, larger(divideUp(rows, most), 1)), height) * height;
  Int columns = blockColumns;
  if (product.panels == Panels::Unpacked) {
    // Memory likes wide units. Each row adds arithmetic, and so two units for threads to share.
    int64_t least = std::max<int64_t>(product.tiles.front().width, 64);
    Int pieces = divideUp(whole[product.columnAxis].count, 2 * larger(rows, 1) * least);
    columns = smaller(larger(pieces, 1) * least, unpackedRowBytes / bytes);
  }
  return Tiling(whole)
      .fill(nest.getKeptAxes(), 1)
      .cut(product.rowAxis, larger(even, 1), most)
      .cut(product.columnAxis, columns, blockColumns);
}

Int MatMulEmitter::getRowOffset(Code &code, Int row) const {
  Int offset = 0;
  for (const RowDigit &digit : llvm::reverse(llvm::drop_begin(product.rowDigits))) {
    Int extent = code.evaluate(digit.extent);
    offset = offset + row % extent * code.evaluate(digit.stride);
    row = row / extent;
  }
  return offset + row * code.evaluate(product.rowDigits.front().stride);
}

Memory MatMulEmitter::pack(Code &code, const Box &block, int64_t width, Value room) const {
  AxisSet reduced = nest.getReducedAxes();
  AxisId columns = product.columnAxis, depth = getInnermost(reduced);
  Index index = Index::zero(block.size());
  index.strides[columns] = 1;
  int64_t stride = width;
  Int rowCount = 1;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes)) {
    index.strides[axis] = std::exchange(stride, stride * block[axis].most);
    rowCount = rowCount * block[axis].count;
  }
  Memory target = Memory::forBox(code, room, type, index, block);

  HeldNodes none;
  Point corner(code, nest, plan, block, none);
  Memory source = corner.getMemory(product.panel.buffer, product.panel.index);
  if (product.panels == Panels::Packed) {
    Value start = corner.getAddress(source);
    source.index.strides[columns] = 1;
    source = Memory::forBox(code, start, source.element, source.index, block);
  }
  // Idle columns are written too, since a denormal left in one would be slow.
  const Interval &range = block[columns];
  Int idle = width - range.count;
  if (runsAcross(source.index, columns, depth, code.sizes)) {
    code.loop(smaller(idle, 1) * rowCount, 1, [&](const Int &row) {
      code.store(getZeros(code, type, width), code.advance(room, type, row * width));
    });
    corner.forEach(reduced & ~axisBit(depth), [&](Point &point) {
      emitTranspose(code, type,
                    {point.getAddress(source), code.evaluate(source.index.strides[columns])},
                    {point.getAddress(target), width}, range, block[depth]);
    });
    return target;
  }
  auto copy = [&](const Int &count) {
    corner.forEach(reduced, [&](Point &point) {
      point.lanes = {{{columns, count.isStatic() ? count.getConstant() : width}}, count};
      Value row = code.math.convert(point.load(source), source.element, type);
      code.store(extractLanes(code, row, 0, width), point.getAddress(target));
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

void MatMulEmitter::multiplyTile(Code &code, const Box &block, const Memory &panel,
                                 const Tile &tile, Value sums, bool isOnlyBlock) const {
  AxisSet reduced = nest.getReducedAxes();
  const auto &[firstRow, height, width] = tile;
  HeldNodes none;
  Point corner(code, nest, plan, block, none);
  Index acrossRows = product.scalars.index, alongRow = Index::zero(block.size());
  for (AxisId axis : listAxes(reduced))
    std::swap(acrossRows.strides[axis], alongRow.strides[axis]);
  Value matrix = corner.getAddress(corner.getMemory(product.scalars.buffer, acrossRows));

  // Past the last row, the last row repeats.
  const Interval &range = block[product.rowAxis];
  SmallVector<Value> rows;
  for (int64_t row = 0; row < height; ++row) {
    Int number = firstRow + row;
    if (range.getRemainder(height) != 0)
      number = smaller(number, range.count - 1);
    rows.push_back(code.advance(matrix, type, getRowOffset(code, range.begin + number)));
  }

  Int depth = 1;
  AxisSet unrolled = 0;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes)) {
    depth = depth * block[axis].count;
    unrolled |= depth.isStatic() && depth.getConstant() <= 9 ? axisBit(axis) : 0;
  }
  // The first tiles of a block each fetch a share of the packed block that follows it.
  int64_t lineElements = cacheLine / getElementBytes(panel.element);
  int64_t linesPerRow = std::max<int64_t>(width / lineElements, 1);
  Int ahead = depth * width + firstRow / height % linesPerRow * lineElements;

  // A lone row takes turns on several sums, so that no step waits for the one before. Other tiles
  // must all add in one order, or a row's result would depend on its position.
  int64_t registers = width * bytes * 8 / code.machine.vectorBits;
  int64_t turns = height > 1 || unrolled ? 1 : std::min<int64_t>(busyRegisters / registers, 4);
  code.carried.assign(turns * height, getZeros(code, type, width));
  AxisId inner = getInnermost(reduced);
  Int stride = code.evaluate(panel.index.strides[inner]);
  auto step = [&](Point &point) {
    for (int64_t turn : llvm::seq(point.lanes.countPoints())) {
      Value address = code.advance(point.getAddress(panel), panel.element, turn * stride);
      Value factors = code.math.convert(loadRun(code, address, panel.element, width, width),
                                        panel.element, type);
      if (product.panels == Panels::Packed && panel.base == code.getBuffer(product.panel.buffer))
        code.prefetch(code.advance(address, panel.element, ahead), /*forWriting=*/false, 2);
      Int offset = point.evaluate(alongRow) + turn * code.evaluate(alongRow.strides[inner]);
      for (auto [row, sum] : llvm::zip_first(rows, llvm::drop_begin(code.carried, turn * height))) {
        Value scalar = code.load(getMemoryType(type), code.advance(row, type, offset));
        sum = multiplyAdd(code, splat(code, scalar, width), factors, sum);
      }
    }
  };
  if (turns > 1)
    corner.forEachVector(reduced, {inner, turns, 1}, step);
  else
    corner.forEach(reduced & ~unrolled, [&](Point &outer) { outer.unroll(unrolled, step); });

  SmallVector<Value> partials = std::exchange(code.carried, {});
  for (int64_t row : llvm::seq(height)) {
    Value sum = partials[row], place = code.advance(sums, type, (firstRow + row) * blockColumns);
    for (int64_t turn : llvm::seq<int64_t>(1, turns))
      sum = code.math.combine(Combiner::Sum, type, sum, partials[turn * height + row]);
    if (!isOnlyBlock)
      sum = code.math.combine(Combiner::Sum, type, code.load(sum.getType(), place), sum);
    code.store(sum, place);
  }
}

SmallVector<int64_t> MatMulEmitter::chooseDepths() const {
  return chooseBlocks(nest, nest.getReducedAxes(),
                      std::min<int64_t>(panelBytes / bytes / blockColumns, 512));
}

void MatMulEmitter::clearSums(Code &code, const Box &unit, const Tiles &tiles, Value sums) const {
  int64_t tallest = tiles.heights.front();
  code.loop(divideUp(unit[product.rowAxis].count, tallest) * tallest, 1, [&](const Int &row) {
    code.store(getZeros(code, type, tiles.width), code.advance(sums, type, row * blockColumns));
  });
}

SmallVector<BlockSums, 1> MatMulEmitter::describeSums(Code &code, const Box &unit,
                                                      Value sums) const {
  if (!type.isFloat())
    return {};
  // Every panel is a whole number of registers wide.
  int64_t lanes = code.machine.vectorBits / 8 / bytes, width = product.tiles.front().width;
  Int columns = unit[product.columnAxis].count;
  if (product.panels == Panels::Unpacked)
    columns = divideUp(columns, width) * width;
  return {{sums, type, unit[product.rowAxis], blockColumns, columns, lanes}};
}

void MatMulEmitter::forEachTile(Code &code, const Int &rows, const Tiles &tiles,
                                function_ref<void(const Tile &)> body) {
  Int done = 0;
  for (auto [number, height] : llvm::enumerate(tiles.heights)) {
    Int end = rows;
    if (number + 1 < tiles.heights.size()) {
      // As many tiles as the idle rows allow are left to the next height.
      Int left = larger(rows - done, 0), count = divideUp(left, height);
      Int shorter = (count * height - left) / (height - tiles.heights[number + 1]);
      end = done + (count - shorter) * height;
    }
    done = code.loop(done, end, height, [&](const Int &row) { body({row, height, tiles.width}); });
  }
}

void MatMulEmitter::multiply(Code &code, const Box &unit, const Tiles &tiles,
                             const Scratch &scratch) const {
  Tiling blocks = Tiling(unit).cut(chooseDepths());
  bool isOnlyBlock = blocks.countBlocks().is(1);
  if (!isOnlyBlock)
    clearSums(code, unit, tiles, scratch.sums);
  sumBlocks(code, blocks, describeSums(code, unit, scratch.sums), [&](const Box &block) {
    Memory source{code.getBuffer(product.panel.buffer), product.panel.element, product.panel.index};
    // A single row uses each element of a constant once, so it widens them in registers.
    code.unlessZero(
        product.panels == Panels::Packed ? code.evaluate(nest.axes[product.rowAxis].extent) - 1 : 1,
        [&] {
          Memory panel = copiesPanels ? pack(code, block, tiles.width, scratch.panels) : source;
          forEachTile(code, unit[product.rowAxis].count, tiles, [&](const Tile &tile) {
            multiplyTile(code, block, panel, tile, scratch.sums, isOnlyBlock);
          });
        },
        [&] { multiplyTile(code, block, source, {0, 1, tiles.width}, scratch.sums, isOnlyBlock); });
  });
}

void MatMulEmitter::multiplyUnpacked(Code &code, const Box &unit, Value sums) const {
  const Tiles &tiles = product.tiles.front();
  const Interval &columns = unit[product.columnAxis];
  auto forEachPanel = [&](function_ref<void(const Int &, Value)> body) {
    code.loop(columns.count, tiles.width,
              [&](const Int &column) { body(column, code.advance(sums, type, column)); });
  };
  Tiling blocks = Tiling(unit).cut(chooseBlocks(nest, nest.getReducedAxes(), unpackedDepth));
  bool isOnlyBlock = blocks.countBlocks().is(1);
  if (!isOnlyBlock)
    forEachPanel([&](const Int &, Value place) { clearSums(code, unit, tiles, place); });
  Memory source{code.getBuffer(product.panel.buffer), product.panel.element, product.panel.index};
  sumBlocks(code, blocks, describeSums(code, unit, sums), [&](Box block) {
    forEachTile(code, unit[product.rowAxis].count, tiles, [&](const Tile &tile) {
      forEachPanel([&](const Int &column, Value place) {
        // The last panel reaches back, so that it ends with the matrix.
        block[product.columnAxis] = {columns.begin + smaller(column, columns.count - tiles.width),
                                     tiles.width};
        multiplyTile(code, block, source, tile, place, isOnlyBlock);
      });
    });
  });
  // Its sums then move to the columns that they belong to.
  Int left = columns.getRemainder(tiles.width) == 0 ? 0 : columns.count % tiles.width;
  code.unlessZero(left, [&] {
    code.loop(unit[product.rowAxis].count, 1, [&](const Int &row) {
      Value place = code.advance(sums, type, row * blockColumns + columns.count - left);
      Value start = code.advance(place, type, tiles.width - left);
      code.store(loadRun(code, start, type, tiles.width, tiles.width), place);
    });
  });
}

void MatMulEmitter::multiply(Code &code, const Box &unit, ArrayRef<Tiles> choices,
                             const Scratch &scratch) const {
  Box narrowed = unit;
  Interval &columns = narrowed[product.columnAxis];
  columns.most = std::min(columns.most, choices.front().width);
  auto useFirst = [&] { multiply(code, narrowed, choices.front(), scratch); };
  if (choices.size() == 1)
    return useFirst();
  code.when(code.compare(Code::Predicate::sgt, columns.count, choices[1].width), useFirst,
            [&] { multiply(code, unit, choices.drop_front(), scratch); });
}

void MatMulEmitter::emitUnit(Code &code, const Box &unit) const {
  int64_t width = blockColumns, depth = 1;
  for (int64_t size : chooseDepths())
    depth *= std::max<int64_t>(size, 1);
  Value sums =
      code.allocate(type, (unit[product.rowAxis].most + ContractionStep::maxTileRows) * width);
  Value panels = copiesPanels ? code.allocate(type, depth * width) : nullptr;
  if (product.panels == Panels::Unpacked)
    multiplyUnpacked(code, unit, sums);
  else
    multiply(code, unit, product.tiles, {sums, panels});

  Index index = Index::zero(unit.size());
  index.strides[product.rowAxis] = width;
  index.strides[product.columnAxis] = 1;
  HeldNodes held;
  held[*findSum(nest)] = Memory::forBox(code, sums, type, index, unit);
  auto [along, across] = std::pair(product.columnAxis, product.rowAxis);
  if (across == getInnermost(nest.getKeptAxes()))
    std::swap(along, across);
  VectorLoop loop =
      walkAxis(nest, along,
               along == product.columnAxis ? std::min(widths.wide, width) : widths.wide, widths);
  // The epilogue may transpose in scratch, so it takes a wide unit in slices.
  Tiling(unit)
      .cut(product.columnAxis, ContractionStep::maxPanelWidth)
      .forEachBlock(
          code, [&](const Box &slice) { emitTile(code, nest, plan, slice, held, loop, across); });
}

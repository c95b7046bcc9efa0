// Matrix products and convolutions. One factor is packed into panels a few vectors wide. The other
// is read where it lies, one element at a time, through any views: a convolution's windows are
// never copied. A unit multiplies a block of rows by a panel, and then runs the epilogue on it.

#include "Packing.h"
#include "Schedule.h"
#include "Transpose.h"
#include "Versions.h"

#include "Fusion/AxisOrder.h"

using namespace mlir;
using namespace gk;

namespace {

/// The parts that the axes and factors of a nest play.
struct Roles {
  Node scalars, panel;
  AxisId columnAxis;
  /// Axes that only `scalars` tells apart, and that count as one. Outermost first.
  SmallVector<AxisId> rowAxes;
};

/// One of the axes that make up the rows.
struct RowDigit {
  Extent extent, stride;
};

/// The blocks of accumulators for panels of one width.
struct Tiles {
  int64_t width;
  /// Tallest first. For an unknown count of rows, the last tiles are as short as they can be.
  SmallVector<int64_t> heights;
};

class MatMulSchedule : public Schedule {
public:
  struct Product {
    Node scalars, panel;
    AxisId rowAxis, columnAxis;
    SmallVector<RowDigit> rowDigits;
    /// Widest first. For an unknown count of columns, the last panel is as narrow as it can be.
    SmallVector<Tiles, 1> tiles;
    /// Whether the panels are a constant, which was packed at compile time.
    bool isPacked;
  };

  MatMulSchedule(Nest epilogue, Product product, const KernelPlan &plan, const Setting &setting)
      : Schedule("matmul", std::move(epilogue), plan, setting), product(std::move(product)),
        type(this->product.scalars.element), bytes(getElementBytes(type)),
        copiesPanels(!this->product.isPacked || this->product.panel.element != type),
        blockColumns(this->product.tiles.front().width) {
    pointCycles = 0.5 / static_cast<double>(widths.native);
  }

  Tiling divide(Code &code) const override;

private:
  struct Tile {
    Int firstRow;
    int64_t height, width;
  };
  /// Where a unit adds up its block of the result, and where it copies panels to.
  struct Scratch {
    Value sums, panels;
  };

  void emitUnit(Code &code, const Box &unit) const override;
  void multiply(Code &code, const Box &unit, ArrayRef<Tiles> choices, const Scratch &scratch) const;
  void multiply(Code &code, const Box &unit, const Tiles &tiles, const Scratch &scratch) const;
  Memory pack(Code &code, const Box &block, int64_t width, Value room) const;
  void multiplyTile(Code &code, const Box &block, const Memory &panel, const Tile &tile, Value sums,
                    bool isOnlyBlock) const;
  SmallVector<int64_t> chooseDepths() const;
  Int getRowOffset(Code &code, Int row) const;

  Product product;
  Type type;
  int64_t bytes;
  /// Whether each unit packs or widens its panels into the stack.
  bool copiesPanels;
  int64_t blockColumns;
};

} // namespace

/// A block of a panel, and the rows that meet it, share the second-level cache.
constexpr int64_t panelBytes = 96 << 10, rowBlockBytes = 384 << 10;
/// More would run out of pointers.
constexpr int64_t maxTileRows = 8;
/// The accumulators that it takes to keep the multipliers busy.
constexpr int64_t busyRegisters = 8;

Tiling MatMulSchedule::divide(Code &code) const {
  Box whole = getWholeBox(code, nest);
  double depth = code.sizes.estimate(nest.countPoints(nest.getReducedAxes()));
  // A panel that is packed here should serve as many rows as can be.
  int64_t most = 192;
  if (!copiesPanels)
    most = static_cast<int64_t>(std::clamp(
        rowBlockBytes / (std::max(depth, 1.0) * static_cast<double>(bytes)), 64.0, 192.0));
  int64_t height = product.tiles.front().heights.front();
  most = roundUp(most, height);
  Int rows = whole[product.rowAxis].count;
  Int even = divideUp(divideUp(rows, larger(divideUp(rows, most), 1)), height) * height;
  return Tiling(whole)
      .fill(nest.getKeptAxes(), 1)
      .cut(product.rowAxis, larger(even, 1), most)
      .cut(product.columnAxis, blockColumns);
}

Int MatMulSchedule::getRowOffset(Code &code, Int row) const {
  Int offset = 0;
  for (const RowDigit &digit : llvm::reverse(llvm::drop_begin(product.rowDigits))) {
    Int extent = code.evaluate(digit.extent);
    offset = offset + row % extent * code.evaluate(digit.stride);
    row = row / extent;
  }
  return offset + row * code.evaluate(product.rowDigits.front().stride);
}

Memory MatMulSchedule::pack(Code &code, const Box &block, int64_t width, Value room) const {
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
  if (product.isPacked) {
    Value start = corner.getAddress(source);
    source.index.strides[columns] = 1;
    source = Memory::forBox(code, start, source.element, source.index, block);
  }
  // Idle columns are written too, since a denormal left in one would be slow.
  const Interval &range = block[columns];
  Int idle = width - range.count;
  if (runsAcross(source.index, columns, depth, code.sizes)) {
    code.loop(smaller(idle, 1) * rowCount, 1, [&](const Int &row) {
      code.store(code.getZeros(type, width), code.advance(room, type, row * width));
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
      code.store(code.extract(row, 0, width), point.getAddress(target));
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

void MatMulSchedule::multiplyTile(Code &code, const Box &block, const Memory &panel,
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

  // In a small tile, the steps take turns on several sums, so that none waits for the one before.
  int64_t registers = height * width * bytes * 8 / code.machine.vectorBits;
  int64_t turns = unrolled ? 1 : std::clamp<int64_t>(busyRegisters / registers, 1, 4);
  code.carried.assign(turns * height, code.getZeros(type, width));
  AxisId inner = getInnermost(reduced);
  auto step = [&](Point &point) {
    for (int64_t turn : llvm::seq(point.lanes.countPoints())) {
      Value address = code.advance(point.getAddress(panel), panel.element, turn * width);
      Value factors = code.math.convert(loadRun(code, address, panel.element, width, width),
                                        panel.element, type);
      if (panel.base == code.getBuffer(product.panel.buffer))
        code.prefetch(code.advance(address, panel.element, ahead), /*forWriting=*/false, 2);
      Int offset = point.evaluate(alongRow) + turn * code.evaluate(alongRow.strides[inner]);
      for (auto [row, sum] : llvm::zip_first(rows, llvm::drop_begin(code.carried, turn * height))) {
        Value scalar = code.load(Code::getMemoryType(type), code.advance(row, type, offset));
        sum = multiplyAdd(code, code.splat(scalar, width), factors, sum);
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

SmallVector<int64_t> MatMulSchedule::chooseDepths() const {
  return chooseBlocks(nest, nest.getReducedAxes(),
                      std::min<int64_t>(panelBytes / bytes / blockColumns, 512));
}

void MatMulSchedule::multiply(Code &code, const Box &unit, const Tiles &tiles,
                              const Scratch &scratch) const {
  Int rows = unit[product.rowAxis].count;
  Tiling blocks = Tiling(unit).cut(chooseDepths());
  bool isOnlyBlock = blocks.countBlocks().is(1);
  if (int64_t tallest = tiles.heights.front(); !isOnlyBlock)
    code.loop(divideUp(rows, tallest) * tallest, 1, [&](const Int &row) {
      code.store(code.getZeros(type, tiles.width),
                 code.advance(scratch.sums, type, row * blockColumns));
    });

  auto multiplyRows = [&](const Box &block, const Memory &panel) {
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
        multiplyTile(code, block, panel, {row, height, tiles.width}, scratch.sums, isOnlyBlock);
      });
    }
  };
  blocks.forEachBlock(code, [&](const Box &block) {
    if (!product.isPacked)
      return multiplyRows(block, pack(code, block, tiles.width, scratch.panels));
    Memory packed{code.getBuffer(product.panel.buffer), product.panel.element, product.panel.index};
    // A single row uses each element once, so it widens them in registers.
    code.unlessZero(
        rows - 1,
        [&] {
          multiplyRows(block,
                       copiesPanels ? pack(code, block, tiles.width, scratch.panels) : packed);
        },
        [&] { multiplyTile(code, block, packed, {0, 1, tiles.width}, scratch.sums, isOnlyBlock); });
  });
}

void MatMulSchedule::multiply(Code &code, const Box &unit, ArrayRef<Tiles> choices,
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

void MatMulSchedule::emitUnit(Code &code, const Box &unit) const {
  int64_t width = blockColumns, depth = 1;
  for (int64_t size : chooseDepths())
    depth *= std::max<int64_t>(size, 1);
  Value sums = code.allocate(type, (unit[product.rowAxis].most + maxTileRows) * width);
  Value panels = copiesPanels ? code.allocate(type, depth * width) : nullptr;
  multiply(code, unit, product.tiles, {sums, panels});

  Index index = Index::zero(unit.size());
  index.strides[product.rowAxis] = width;
  index.strides[product.columnAxis] = 1;
  HeldNodes held;
  held[nest.find(Node::Kind::MatMul) - nest.nodes.data()] =
      Memory::forBox(code, sums, type, index, unit);
  auto [along, across] = std::pair(product.columnAxis, product.rowAxis);
  if (across == getInnermost(nest.getKeptAxes()))
    std::swap(along, across);
  VectorLoop loop =
      walk(along, along == product.columnAxis ? std::min(widths.wide, width) : widths.wide);
  emitTile(code, nest, plan, unit, held, loop, across);
}

static Roles assignRoles(Nest &nest, NodeId scalars, NodeId panel) {
  Roles roles{nest.nodes[scalars], nest.nodes[panel]};
  AxisSet kept = nest.getKeptAxes(), rows = kept & roles.scalars.axes & ~roles.panel.axes;
  roles.columnAxis = getInnermost(kept & roles.panel.axes & ~roles.scalars.axes);
  AxisId axis = getInnermost(rows);
  for (bool walksAsOne = true; walksAsOne; --axis) {
    roles.rowAxes.insert(roles.rowAxes.begin(), axis);
    if (axis == 0 || !(rows & axisBit(axis - 1)))
      break;
    nest.forEachIndex([&](Index &index) {
      walksAsOne &= &index == &nest.nodes[scalars].index ||
                    index.strides[axis - 1] == index.strides[axis] * nest.axes[axis].extent;
    });
  }
  return roles;
}

static int64_t countLanes(const Roles &roles, const Machine &machine) {
  return machine.vectorBits / 8 / getElementBytes(getAccumulatorType(roles.panel.element));
}

/// The share of the time that would go to useful multiplications.
static double rate(const Roles &roles, const Nest &nest, const KernelPlan &plan,
                   const Setting &setting) {
  auto lanes = static_cast<double>(countLanes(roles, setting.machine));
  double columns = std::max(setting.sizes.estimate(nest.axes[roles.columnAxis].extent), 1.0),
         rows = 1;
  for (AxisId axis : roles.rowAxes)
    rows *= std::max(setting.sizes.estimate(nest.axes[axis].extent), 1.0);
  double packingRows = isPackable(roles.panel, nest, plan)                ? 1
                       : roles.panel.index.strides[roles.columnAxis] == 1 ? 8
                                                                          : 16;
  double turning =
      roles.columnAxis == getInnermost(nest.getKeptAxes())
          ? 0
          : 16 / std::max(setting.sizes.estimate(nest.countPoints(nest.getReducedAxes())), 1.0);
  double narrowness = 0.5 * lanes / std::min(columns, 4 * lanes);
  return columns / (std::ceil(columns / lanes) * lanes) /
         (1 + packingRows / std::min(rows, 192.0) + turning + narrowness);
}

/// Of the sizes from `most` down to `least`, the one that wastes the least of `extent`.
static int64_t chooseTileSide(int64_t extent, int64_t least, int64_t most) {
  int64_t count = std::max<int64_t>(extent, 1), best = std::min(most, count);
  for (int64_t side = best; side >= least; --side)
    if (static_cast<double>(roundUp(count, side)) <
        0.96 * static_cast<double>(roundUp(count, best)))
      best = side;
  return best;
}

/// The heights of the tiles whose rows are `registers` long.
static SmallVector<int64_t> chooseHeights(const Extent &rows, int64_t registers,
                                          const Machine &machine) {
  // Three quarters of the registers accumulate.
  int64_t most = std::min<int64_t>(machine.vectorRegisters * 3 / 4 / registers, maxTileRows);
  if (rows.isStatic())
    return {chooseTileSide(rows.getConstant(), most * 2 / 3, most)};
  SmallVector<int64_t> heights;
  for (int64_t height = most; height > 1; height -= height > 4 ? 2 : 1)
    heights.push_back(height);
  return heights;
}

/// Makes a factor of f16 or bf16 read a copy in f32, since each element is used many times.
static void widen(Node &factor, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  Type wide = getAccumulatorType(factor.element);
  if (wide == factor.element)
    return;
  Extent size = plan.buffers[factor.buffer].size;
  BufferId copy = plan.add({Buffer::Kind::Temporary, wide, size});
  scheduleMap(makeCopy(plan, factor.buffer, copy), plan, setting, schedules);
  factor.buffer = copy;
  factor.element = wide;
}

static void addMatMul(Nest nest, Roles roles, KernelPlan &plan, const Setting &setting,
                      Schedules &schedules) {
  int64_t lanes = countLanes(roles, setting.machine);
  int64_t width = std::min<int64_t>(lanes * setting.machine.vectorRegisters / 8, 128);
  Extent columns = nest.axes[roles.columnAxis].extent;
  if (columns.isStatic())
    while (width > lanes && 4 * roundUp(columns.getConstant(), width) >
                                5 * roundUp(columns.getConstant(), width / 2))
      width /= 2;
  bool isPacked = isPackable(roles.panel, nest, plan);
  widen(roles.scalars, plan, setting, schedules);
  if (isPacked)
    setting.packer.pack(roles.panel, nest, roles.columnAxis, width, plan);
  else
    widen(roles.panel, plan, setting, schedules);

  // From here on the nest is the epilogue, with one axis for all the rows.
  nest.nodes[nest.find(Node::Kind::MatMul) - nest.nodes.data()].operands.clear();
  MatMulSchedule::Product product{roles.scalars, roles.panel, roles.rowAxes.front(),
                                  roles.columnAxis};
  Extent rowCount = 1;
  for (AxisId axis : roles.rowAxes) {
    product.rowDigits.push_back(
        {nest.axes[axis].extent, std::exchange(product.scalars.index.strides[axis], 0)});
    rowCount *= nest.axes[axis].extent;
  }
  for (size_t merged = 1; merged < roles.rowAxes.size(); ++merged) {
    nest.eraseAxis(product.rowAxis);
    for (Node *factor : {&product.scalars, &product.panel})
      factor->index.strides.erase(factor->index.strides.begin() + product.rowAxis);
    product.columnAxis -= product.columnAxis > product.rowAxis ? 1 : 0;
  }
  nest.axes[product.rowAxis].extent = rowCount;
  nest.update();

  for (int64_t least = columns.isStatic() ? width : lanes; width >= least; width /= 2)
    product.tiles.push_back({width, chooseHeights(rowCount, width / lanes, setting.machine)});
  product.isPacked = isPacked;
  schedules.push_back(
      std::make_unique<MatMulSchedule>(std::move(nest), std::move(product), plan, setting));
}

void gk::scheduleMatMul(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  ArrayRef<NodeId> factors = nest.find(Node::Kind::MatMul)->operands;
  Roles roles = assignRoles(nest, factors[0], factors[1]);
  Roles swapped = assignRoles(nest, factors[1], factors[0]);
  if (rate(swapped, nest, plan, setting) > rate(roles, nest, plan, setting))
    std::swap(roles, swapped);
  auto add = [&](const Roles &chosen) { addMatMul(nest, chosen, plan, setting, schedules); };
  // Only the packed copy of a constant may be kept.
  if (isPackable(roles.panel, nest, plan) || isPackable(swapped.panel, nest, plan))
    return add(roles);

  AxisSet kept = nest.getKeptAxes(), rows = kept & roles.scalars.axes & ~roles.panel.axes,
          columns = kept & roles.panel.axes & ~roles.scalars.axes;
  // Rows that nearly fill a register or two are cheaper to pack than all the columns to transpose.
  auto addEither = [&] {
    Extent swaps = 0, count = nest.countPoints(rows);
    int64_t lanes = countLanes(roles, setting.machine);
    if (!count.isStatic() && roles.panel.index.strides[roles.columnAxis] != 1)
      for (int64_t full : {lanes, 2 * lanes})
        swaps += setting.sizes.isWithin(count, full * 3 / 4 + 1, full);
    scheduleEither(swaps, plan, schedules, [&] { add(swapped); }, [&] { add(roles); });
  };
  // A factor that turns out to be a vector leaves a reduction, which needs no packing.
  scheduleWithout(columns, nest, plan, setting, schedules, [&] {
    if (nest.countPoints(rows) == nest.countPoints(columns))
      add(roles);
    else
      scheduleWithout(rows, nest, plan, setting, schedules, addEither);
  });
}

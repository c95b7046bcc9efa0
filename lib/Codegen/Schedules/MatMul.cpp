// Matrix products and convolutions. One factor is packed into panels a few vectors wide. The other
// is read where it lies, one element at a time, through any views: a convolution's windows are
// never copied. A unit multiplies a block of rows by a panel, and then runs the epilogue on it.

#include "Packing.h"
#include "Schedule.h"
#include "Transpose.h"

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

class MatMulSchedule : public Schedule {
public:
  struct Product {
    Node scalars, panel;
    AxisId rowAxis, columnAxis;
    SmallVector<RowDigit> rowDigits;
    /// The size of the block of accumulators.
    int64_t tileRows, tileColumns;
    /// Whether the panels are a constant, which was packed at compile time.
    bool isPacked;
  };

  MatMulSchedule(Nest epilogue, Product product, const KernelPlan &plan, const Setting &setting)
      : Schedule("matmul", std::move(epilogue), plan, setting), product(std::move(product)),
        type(this->product.scalars.element), bytes(getElementBytes(type)),
        copiesPanels(!this->product.isPacked || this->product.panel.element != type) {
    pointCycles = 0.5 / static_cast<double>(widths.native);
  }

  Tiling divide(Code &code) const override;

private:
  void emitUnit(Code &code, const Box &unit) const override;
  Memory pack(Code &code, const Box &block, Value room) const;
  void multiplyTile(Code &code, const Box &block, const Memory &panel, const Int &firstRow,
                    Value sums, bool isOnlyBlock) const;
  Int getRowOffset(Code &code, Int row) const;

  Product product;
  Type type;
  int64_t bytes;
  /// Whether each unit packs or widens its panels into the stack.
  bool copiesPanels;
};

} // namespace

/// A block of a panel, and the rows that meet it, share the second-level cache.
constexpr int64_t panelBytes = 96 << 10, rowBlockBytes = 384 << 10;

Tiling MatMulSchedule::divide(Code &code) const {
  Box whole = getWholeBox(code, nest);
  double depth = code.sizes.estimate(nest.countPoints(nest.getReducedAxes()));
  // A panel that is packed here should serve as many rows as can be.
  int64_t most = 192;
  if (!copiesPanels)
    most = static_cast<int64_t>(std::clamp(
        rowBlockBytes / (std::max(depth, 1.0) * static_cast<double>(bytes)), 64.0, 192.0));
  most = roundUp(most, product.tileRows);
  Int rows = whole[product.rowAxis].count;
  Int even = divideUp(divideUp(rows, larger(divideUp(rows, most), 1)), product.tileRows) *
             product.tileRows;
  return Tiling(whole)
      .fill(nest.getKeptAxes(), 1)
      .cut(product.rowAxis, larger(even, 1), most)
      .cut(product.columnAxis, product.tileColumns);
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

Memory MatMulSchedule::pack(Code &code, const Box &block, Value room) const {
  AxisSet reduced = nest.getReducedAxes();
  AxisId columns = product.columnAxis, depth = getInnermost(reduced);
  Index index = Index::zero(block.size());
  index.strides[columns] = 1;
  int64_t stride = product.tileColumns;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes))
    index.strides[axis] = std::exchange(stride, stride * block[axis].most);
  Memory target = Memory::forBox(code, room, type, index, block);

  HeldNodes none;
  Point corner(code, nest, plan, block, none);
  Memory source = corner.getMemory(product.panel.buffer, product.panel.index);
  if (product.isPacked) {
    Value start = corner.getAddress(source);
    source.index.strides[columns] = 1;
    source = Memory::forBox(code, start, source.element, source.index, block);
  }
  if (runsAcross(source.index, columns, depth, code.sizes))
    corner.forEach(reduced & ~axisBit(depth), [&](Point &point) {
      emitTranspose(code, type,
                    {point.getAddress(source), code.evaluate(source.index.strides[columns])},
                    {point.getAddress(target), product.tileColumns}, block[columns], block[depth]);
    });
  else
    corner.forEachVector(
        reduced, {columns, product.tileColumns, product.tileColumns}, [&](Point &point) {
          point.store(code.math.convert(point.load(source), source.element, type), target);
        });
  return target;
}

void MatMulSchedule::multiplyTile(Code &code, const Box &block, const Memory &panel,
                                  const Int &firstRow, Value sums, bool isOnlyBlock) const {
  AxisSet reduced = nest.getReducedAxes();
  int64_t width = product.tileColumns;
  HeldNodes none;
  Point corner(code, nest, plan, block, none);
  Index acrossRows = product.scalars.index, alongRow = Index::zero(block.size());
  for (AxisId axis : listAxes(reduced))
    std::swap(acrossRows.strides[axis], alongRow.strides[axis]);
  Value matrix = corner.getAddress(corner.getMemory(product.scalars.buffer, acrossRows));

  // Past the last row, the last row repeats.
  const Interval &range = block[product.rowAxis];
  SmallVector<Value> rows;
  for (int64_t row = 0; row < product.tileRows; ++row) {
    Int number = firstRow + row;
    if (range.getRemainder(product.tileRows) != 0)
      number = smaller(number, range.count - 1);
    rows.push_back(code.advance(matrix, type, getRowOffset(code, range.begin + number)));
    code.carried.push_back(code.getZeros(type, width));
  }

  Int depth = 1;
  AxisSet unrolled = 0;
  for (SmallVector<AxisId> axes = listAxes(reduced); AxisId axis : llvm::reverse(axes)) {
    depth = depth * block[axis].count;
    unrolled |= depth.isStatic() && depth.getConstant() <= 9 ? axisBit(axis) : 0;
  }
  // The first tiles of a block each fetch a share of the packed block that follows it.
  int64_t linesPerRow = std::max<int64_t>(width * bytes / cacheLine, 1);
  Int ahead = depth * width + firstRow / product.tileRows % linesPerRow * (cacheLine / bytes);

  auto step = [&](Point &point) {
    Value address = point.getAddress(panel);
    Value factors = loadRun(code, address, type, width, width);
    if (!copiesPanels)
      code.prefetch(code.advance(address, type, ahead), /*forWriting=*/false, 2);
    Int offset = point.evaluate(alongRow);
    for (auto [row, sum] : llvm::zip_equal(rows, code.carried)) {
      Value scalar = code.load(Code::getMemoryType(type), code.advance(row, type, offset));
      sum = multiplyAdd(code, code.splat(scalar, width), factors, sum);
    }
  };
  corner.forEach(reduced & ~unrolled, [&](Point &outer) { outer.unroll(unrolled, step); });

  for (auto [row, sum] : llvm::enumerate(std::exchange(code.carried, {}))) {
    Value place = code.advance(sums, type, (firstRow + static_cast<int64_t>(row)) * width);
    code.store(isOnlyBlock
                   ? sum
                   : code.math.combine(Combiner::Sum, type, code.load(sum.getType(), place), sum),
               place);
  }
}

void MatMulSchedule::emitUnit(Code &code, const Box &unit) const {
  int64_t width = product.tileColumns;
  auto clear = [&](Value start, const Int &rows) {
    code.loop(rows, 1, [&](const Int &row) {
      code.store(code.getZeros(type, width), code.advance(start, type, row * width));
    });
  };
  const Interval &rows = unit[product.rowAxis];
  Value sums = code.allocate(type, roundUp(rows.most, product.tileRows) * width);
  SmallVector<int64_t> blockSizes =
      chooseBlocks(nest, nest.getReducedAxes(), std::min<int64_t>(panelBytes / bytes / width, 512));
  Tiling blocks = Tiling(unit).cut(blockSizes);
  bool isOnlyBlock = blocks.countBlocks().is(1);
  if (!isOnlyBlock)
    clear(sums, divideUp(rows.count, product.tileRows) * product.tileRows);

  int64_t depth = 1;
  for (int64_t size : blockSizes)
    depth *= std::max<int64_t>(size, 1);
  Value room =
      copiesPanels ? code.allocate(type, depth * width) : code.getBuffer(product.panel.buffer);
  // Idle columns must not hold denormals, which are slow.
  if (const Interval &columns = unit[product.columnAxis]; copiesPanels && !columns.count.is(width))
    clear(room, code.select(code.compare(Code::Predicate::slt, columns.count, width), depth, 0));

  blocks.forEachBlock(code, [&](const Box &block) {
    Memory panel = copiesPanels ? pack(code, block, room) : Memory{room, type, product.panel.index};
    code.loop(rows.count, product.tileRows,
              [&](const Int &row) { multiplyTile(code, block, panel, row, sums, isOnlyBlock); });
  });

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
static int64_t chooseTileSide(const Extent &extent, int64_t least, int64_t most) {
  if (!extent.isStatic())
    return most;
  int64_t count = std::max<int64_t>(extent.getConstant(), 1), best = std::min(most, count);
  for (int64_t side = best; side >= least; --side)
    if (static_cast<double>(roundUp(count, side)) <
        0.96 * static_cast<double>(roundUp(count, best)))
      best = side;
  return best;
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

void gk::scheduleMatMul(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules) {
  Node &node = nest.nodes[nest.find(Node::Kind::MatMul) - nest.nodes.data()];
  NodeId lhs = node.operands[0], rhs = node.operands[1];
  Roles roles = assignRoles(nest, lhs, rhs), swapped = assignRoles(nest, rhs, lhs);
  if (rate(swapped, nest, plan, setting) > rate(roles, nest, plan, setting))
    roles = swapped;

  int64_t lanes = countLanes(roles, setting.machine);
  int64_t width = std::min<int64_t>(lanes * setting.machine.vectorRegisters / 8, 128);
  if (const Extent &columns = nest.axes[roles.columnAxis].extent; columns.isStatic())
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
  node.operands.clear();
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

  // Three quarters of the registers accumulate. More rows than 8 would run out of pointers.
  int64_t mostRows =
      std::min<int64_t>(setting.machine.vectorRegisters * 3 / 4 / (width / lanes), 8);
  product.tileRows = chooseTileSide(rowCount, mostRows * 2 / 3, mostRows);
  product.tileColumns = width;
  product.isPacked = isPacked;
  schedules.push_back(
      std::make_unique<MatMulSchedule>(std::move(nest), std::move(product), plan, setting));
}

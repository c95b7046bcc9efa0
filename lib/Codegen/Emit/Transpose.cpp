// Squares of registers are transposed by the shuffles that every vector unit does cheaply.

#include "Transpose.h"

#include "Schedule/Map.h"
#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

/// Interleaves within each 128 bits first, then swaps ever larger blocks.
static SmallVector<Value> transposeSquare(Code &code, SmallVector<Value> rows,
                                          int64_t elementBytes) {
  int64_t side = std::ssize(rows), group = std::min(side, 16 / elementBytes);
  for (int64_t size = 1; size < side; size *= 2)
    for (int64_t row = 0; row < side; ++row) {
      if (row & size)
        continue;
      Value first = rows[row], second = rows[row + size];
      for (int64_t half : {0, 1})
        rows[row + half * size] = shuffle(code, first, second, side, [&](int64_t lane) {
          int64_t source = lane & size ? side : 0, within = lane % group;
          if (size >= group)
            return source + (lane & ~size) + half * size;
          return source + lane - within + half * group / 2 + within / (2 * size) * size +
                 within % size;
        });
    }
  // Interleaving leaves the low bits of each row's number reversed.
  for (int64_t row = 0; row < side; ++row) {
    int64_t partner = row - row % group;
    for (int64_t bit = 1; bit < group; bit *= 2)
      partner |= row & bit ? group / 2 / bit : 0;
    if (partner > row)
      std::swap(rows[row], rows[partner]);
  }
  return rows;
}

/// The addresses of the first `side` rows of a matrix, of which `count` exist. The last repeats.
static SmallVector<Value> listRows(Code &code, Type element, const Matrix &matrix, int64_t side,
                                   const Int &count) {
  SmallVector<Value> rows{matrix.start};
  // Steps of up to four rows need few registers, where an unknown offset for each row would spill.
  Value last = code.advance(matrix.start, element, (count - 1) * matrix.rowStride);
  for (int64_t row = 1; row < side; ++row) {
    int64_t base = count.isStatic() ? (row - 1) / 4 * 4 : row - 1;
    Value next = code.advance(rows[base], element, (row - base) * matrix.rowStride);
    if (!count.isStatic()) {
      Value isPast = code.emit<LLVM::ICmpOp>(Code::Predicate::eq, rows.back(), last);
      next = code.emit<LLVM::SelectOp>(isPast, last, next);
    }
    rows.push_back(count.isStatic() && row >= count.getConstant() ? rows.back() : next);
  }
  return rows;
}

/// One square, of which only `rows` by `columns` exists.
static void moveSquare(Code &code, Type element, const Matrix &from, const Matrix &to, int64_t side,
                       const Int &rows, const Int &columns) {
  auto prefetch = [&](Value address) { code.prefetch(address, /*forWriting=*/false, 2); };
  SmallVector<Value> square;
  for (Value start : listRows(code, element, from, side, rows))
    square.push_back(loadRun(code, start, element, side, columns));
  // Between the loads, these would hold them up.
  if (!from.next.is(0)) {
    Matrix next{code.advance(from.start, element, from.next), from.rowStride};
    llvm::for_each(listRows(code, element, next, side, rows), prefetch);
  }
  square = transposeSquare(code, square, getElementBytes(element));
  SmallVector<Value> targets = listRows(code, element, to, side, columns);
  int64_t count = columns.isStatic() ? columns.getConstant() : side;
  for (int64_t turn = 0; turn < count; ++turn) {
    // Columns that do not exist land on the last that does, which is therefore written after them.
    int64_t column = columns.isStatic() ? turn : count - 1 - turn;
    storeRun(code, square[column], targets[column], element, rows);
    if (!to.next.is(0))
      prefetch(code.advance(targets[column], element, to.next));
  }
}

using PartBody = function_ref<void(const Int &offset, const Int &count)>;

/// Runs `body` on parts of at most `side` positions, each with a static count. Unless the remainder
/// is known, the range has at least one whole part.
static void forEachPart(Code &code, const Interval &range, int64_t side, PartBody body) {
  std::optional<int64_t> remainder = range.getRemainder(side);
  if (!remainder) {
    // The last part may overlap its neighbour.
    Int last = range.count - side;
    code.loop(range.count, side, [&](const Int &offset) { body(smaller(offset, last), side); });
    return;
  }
  Int left = range.most < side ? range.count : range.count % side;
  Int done = range.most < side ? 0 : range.count - left;
  code.loop(done, side, [&](const Int &offset) { body(offset, side); });
  if (*remainder != 0)
    code.unlessZero(left, [&] { body(done, *remainder); });
}

/// Covers a range with parts of `most` positions or a power of two below. One that would be more
/// than half full reaches back, where it can.
static void forEachStrip(Code &code, const Interval &range, int64_t most, PartBody body) {
  Int done = 0;
  for (int64_t size = std::min<int64_t>(most, std::bit_floor<uint64_t>(range.most)); size > 0;
       size /= 2) {
    Int last = range.count - size;
    Int end = code.select(code.compare(Code::Predicate::slt, last, 0), 0, range.count - size / 2);
    done =
        code.loop(done, end, size, [&](const Int &offset) { body(smaller(offset, last), size); });
  }
}

/// Runs `then` if the range has `least` positions, or if its parts of `side` are known anyway.
static void ifLong(Code &code, const Interval &range, int64_t side, int64_t least,
                   function_ref<void()> then, function_ref<void()> otherwise) {
  if (range.getRemainder(side))
    then();
  else if (range.most < least)
    otherwise();
  else
    code.when(code.expect(code.compare(Code::Predicate::sge, range.count, least)), then, otherwise);
}

void gk::emitTranspose(Code &code, Type element, const Matrix &from, const Matrix &to,
                       const Interval &rows, const Interval &columns) {
  int64_t side = std::min<int64_t>(code.machine.vectorBits / 8 / getElementBytes(element),
                                   getLongestSide(code.machine));
  side = std::min(side, roundUpToPowerOfTwo(std::min(std::max(rows.most, columns.most), side)));
  auto movePart = [&](const Int &row, const Int &rowCount, const Int &column,
                      const Int &columnCount, bool prefetches = false) {
    Value source = code.advance(from.start, element, row * from.rowStride + column);
    Value target = code.advance(to.start, element, column * to.rowStride + row);
    moveSquare(code, element, {source, from.rowStride, prefetches ? from.next : 0},
               {target, to.rowStride, prefetches ? to.next : 0}, side, rowCount, columnCount);
  };
  // The target is written in order: scattered stores cost more than scattered loads.
  auto moveColumns = [&](bool prefetches) {
    forEachPart(code, columns, side, [&](const Int &column, const Int &columnCount) {
      forEachPart(code, rows, side, [&](const Int &row, const Int &rowCount) {
        movePart(row, rowCount, column, columnCount, prefetches);
      });
    });
  };
  auto moveSquares = [&] {
    code.unlessZero(from.next + to.next, [&] { moveColumns(true); }, [&] { moveColumns(false); });
  };
  auto moveFewColumns = [&] {
    forEachStrip(code, columns, side / 2, [&](const Int &column, const Int &columnCount) {
      forEachPart(code, rows, side, [&](const Int &row, const Int &rowCount) {
        movePart(row, rowCount, column, columnCount);
      });
    });
  };
  auto moveFewRows = [&] {
    forEachStrip(code, rows, side, [&](const Int &row, const Int &rowCount) {
      forEachPart(code, columns, side, [&](const Int &column, const Int &columnCount) {
        movePart(row, rowCount, column, columnCount);
      });
    });
  };
  auto moveUnderMasks = [&] {
    code.unlessZero(rows.count * columns.count, [&] { movePart(0, rows.count, 0, columns.count); });
  };
  ifLong(
      code, columns, side, side,
      [&] { ifLong(code, rows, side, leastRowsForSquares, moveSquares, moveFewRows); },
      [&] { ifLong(code, rows, side, side, moveFewColumns, moveUnderMasks); });
}

void gk::emitTile(Code &code, const Nest &nest, const KernelPlan &plan, const Box &box,
                  HeldNodes held, const VectorLoop &loop, AxisId cross, ArrayRef<Int> toNext) {
  const Interval &along = box[loop.axis], &across = box[cross];
  Point corner(code, nest, plan, box, held);
  SmallPtrSet<Value, 4> stages;
  auto findNext = [&](const Memory &memory) {
    Int distance = 0;
    for (auto [step, stride] : llvm::zip(toNext, memory.index.strides))
      distance = distance + step * code.evaluate(stride);
    return stages.contains(memory.base) ? 0 : distance;
  };
  auto getMatrix = [&](const Memory &memory, AxisId rowAxis) {
    return Matrix{corner.getAddress(memory), code.evaluate(memory.index.strides[rowAxis]),
                  findNext(memory)};
  };
  auto findMemory = [&](NodeId id) -> std::optional<Memory> {
    if (auto found = held.find(id); found != held.end())
      return found->second;
    const Node &node = nest.nodes[id];
    if (node.kind != Node::Kind::Load)
      return std::nullopt;
    return corner.getMemory(node.buffer, node.index);
  };
  int64_t stagedBytes = 0;
  auto findStage = [&](const Memory &memory) -> std::optional<Memory> {
    if (!runsAcross(memory.index, loop.axis, cross, code.sizes) || stagedBytes > maxStagedBytes)
      return std::nullopt;
    Index index = Index::zero(box.size());
    index.strides[loop.axis] = 1;
    index.strides[cross] = roundUp(along.most, 16);
    int64_t count = roundUp(along.most, 16) * across.most;
    stagedBytes += count * getElementBytes(memory.element);
    Memory stage =
        Memory::forBox(code, code.allocate(memory.element, count), memory.element, index, box);
    stages.insert(stage.base);
    return stage;
  };
  auto turnIn = [&](const Memory &from, const Memory &to) {
    emitTranspose(code, from.element, getMatrix(from, loop.axis), getMatrix(to, cross), along,
                  across);
  };

  auto writes = corner.getWrites(nest.stores);
  // A bare transpose needs no stage.
  const Memory &first = writes.front().second;
  if (std::optional<Memory> source = findMemory(writes.front().first);
      writes.size() == 1 && source && source->element == first.element &&
      first.index.strides[loop.axis] == 1 &&
      runsAcross(source->index, loop.axis, cross, code.sizes))
    return turnIn(*source, first);

  for (NodeId id = 0; id < nest.nodes.size(); ++id)
    if (std::optional<Memory> source = findMemory(id))
      if (std::optional<Memory> stage = findStage(*source)) {
        turnIn(*source, *stage);
        held[id] = *stage;
      }
  SmallVector<std::pair<Memory, Memory>, 1> staged;
  for (auto &[node, target] : writes)
    if (std::optional<Memory> stage = findStage(target))
      staged.emplace_back(*stage, std::exchange(target, *stage));
  Point(code, nest, plan, box, held).forEachVector(axisBit(cross), loop, [&](Point &point) {
    point.write(writes);
    for (const Memory &target : llvm::make_second_range(writes)) {
      Int next = findNext(target);
      code.unlessZero(next, [&] { point.prefetch(target, next, /*forWriting=*/false, 2); });
    }
  });
  for (const auto &[stage, target] : staged)
    emitTranspose(code, stage.element, getMatrix(stage, cross), getMatrix(target, loop.axis),
                  across, along);
}

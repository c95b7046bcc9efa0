// Turns a row into entries, and the sorted entries into indices.

#include "SortEmitter.h"

using namespace mlir;
using namespace gk;

constexpr int64_t indexBits = 32;

/// `number` in each lane of a vector like `model`.
static Value repeatLike(Code &code, Value model, int64_t number) {
  return getTable(code, getElementTypeOrSelf(model).getIntOrFloatBitWidth(), countLanes(model),
                  [&](int64_t) { return number; });
}

/// Signed integers in the order of the floats: both zeros are 0, and each NaN is just past
/// infinity.
static Value orderFloats(Code &code, Value floats, FloatType element) {
  unsigned width = element.getWidth();
  auto type = VectorType::get(countLanes(floats), code.builder.getIntegerType(width));
  Value bits = code.emit<LLVM::BitcastOp>(type, floats);
  int64_t infinity = APFloat::getInf(element.getFloatSemantics()).bitcastToAPInt().getSExtValue();
  Value nan = repeatLike(code, bits, infinity + 1);
  Value magnitude = code.emit<LLVM::AndOp>(bits, repeatLike(code, bits, llvm::maxIntN(width)));
  Value sign = code.emit<LLVM::AShrOp>(bits, repeatLike(code, bits, width - 1));
  Value number = code.emit<LLVM::SubOp>(code.emit<LLVM::XOrOp>(magnitude, sign), sign);
  return code.emit<LLVM::SelectOp>(code.emit<LLVM::ICmpOp>(Code::Predicate::slt, magnitude, nan),
                                   number, nan);
}

SortEmitter::SortEmitter(const SortStep &step, const KernelPlan &plan)
    : StepEmitter(step, plan), step(step), store(nest.stores.front()), axis(step.loop.axis),
      along(nest.getRowMajorIndex(axisBit(axis))), sharesWord(step.words.size() == 1) {}

/// Signed integers of 32 or 64 bits, which rise in the order that is wanted.
Value SortEmitter::getKeys(Code &code, Point &point) const {
  Type element = nest.nodes[store.value].element,
       key = code.builder.getIntegerType(sharesWord ? 32 : 64);
  unsigned width = element.getIntOrFloatBitWidth();
  Value keys = point.getLanes(store.value, element);
  if (auto real = dyn_cast<FloatType>(element)) {
    keys = orderFloats(code, keys, real);
    element = code.builder.getIntegerType(width);
  }
  keys = code.math.convert(keys, element, key);
  int64_t flipped = isUnsigned(element) && key.isInteger(width) ? llvm::minIntN(width) : 0;
  return code.emit<LLVM::XOrOp>(keys,
                                repeatLike(code, keys, nest.sort->descends ? ~flipped : flipped));
}

Entries SortEmitter::getEntries(Code &code, Point &point, Value keys) const {
  Value first = splat(code, code.get(point.evaluate(along)), point.lanes.count());
  Value indices = code.emit<LLVM::AddOp>(first, point.lanes.emitOffsets(code, along, 64));
  if (!sharesWord)
    return {keys, indices};
  keys = code.emit<LLVM::ZExtOp>(indices.getType(), keys);
  keys = code.emit<LLVM::ShlOp>(keys, repeatLike(code, keys, indexBits));
  return {code.emit<LLVM::OrOp>(keys, indices)};
}

void SortEmitter::forEachVector(Code &code, Box row, const Interval &span, Point::Body body) const {
  HeldNodes none;
  row[axis] = span;
  Point(code, nest, plan, row, none).forEachVector(step.loop, body);
}

void SortEmitter::sortRow(Code &code, const Box &row, EntryList &list) const {
  forEachVector(code, row, row[axis], [&](Point &point) {
    list.appendFirst(getEntries(code, point, getKeys(code, point)), point.lanes.countUsed());
  });
  list.sort(code.evaluate(nest.sort->count), row[axis].most);
}

// A later element must beat the last of those that are wanted so far. Chunks double at first, so
// that this bar is set early. In a row in random order, each doubling then adds about as many
// entries as are wanted.
void SortEmitter::selectFromRow(Code &code, const Box &row, EntryList &list) const {
  Int length = row[axis].count, wanted = code.evaluate(nest.sort->count);
  unsigned width = sharesWord ? 32 : 64;
  Variable done(code, 0), highestKey(code, llvm::maxIntN(width));
  code.repeat([&] {
    Int begin = done.get(), size = smaller(larger(begin, step.block), SortStep::longestChunk);
    Interval chunk(begin, smaller(size, length - begin));
    Value highest = code.get(highestKey.get());
    if (sharesWord)
      highest = code.emit<LLVM::TruncOp>(code.builder.getI32Type(), highest);
    forEachVector(code, row, chunk, [&](Point &point) {
      Value keys = getKeys(code, point), bar = splat(code, highest, countLanes(keys));
      Value isKept = code.emit<LLVM::ICmpOp>(Code::Predicate::sle, keys, bar);
      if (Value mask = point.lanes.getMask(code))
        isKept = code.emit<LLVM::AndOp>(isKept, mask);
      list.appendWhere(isKept, [&] { return getEntries(code, point, keys); });
    });
    done.set(begin + chunk.count);
    Value goesOn = code.compare(Code::Predicate::slt, done.get(), length);
    Value hasRoom = code.compare(Code::Predicate::slt, list.count(), wanted * 2);
    code.when(code.emit<LLVM::AndOp>(goesOn, hasRoom), nullptr, [&] {
      list.sort(wanted, row[axis].most);
      Value key = code.load(code.i64, list.locate(wanted - 1).front());
      if (sharesWord)
        key = code.emit<LLVM::AShrOp>(key, code.get(indexBits));
      highestKey.set(larger({code, key}, llvm::minIntN(width) + 1) - 1);
    });
    return goesOn;
  });
}

Tiling SortEmitter::divide(Code &code) const {
  Int rows = code.evaluate(nest.countPoints(nest.getKeptAxes()));
  return Tiling({Interval(0, smaller(rows, step.parts))}).cut(0, 1);
}

// The parts that one thread takes together share the lists of the first, which stay in its cache.
void SortEmitter::emitUnits(Code &code, const Int &begin, const Int &end) const {
  emitUnit(code, {Interval(begin, end - begin)});
}

void SortEmitter::emitUnit(Code &code, const Box &unit) const {
  Tiling rows(getWholeBox(code, nest));
  for (AxisId kept : listAxes(nest.getKeptAxes()))
    rows.cut(kept, 1);
  Int rowCount = rows.countBlocks(), parts = larger(divide(code).countBlocks(), 1);
  auto findFirstRow = [&](const Int &part) { return part * rowCount / parts; };
  Int room = code.evaluate(step.room), wanted = code.evaluate(nest.sort->count);
  Entries words = llvm::map_to_vector(step.words, [&](BufferId buffer) {
    return code.advance(code.getBuffer(buffer), code.i64, unit[0].begin * room * 2);
  });
  auto emitRow = [&](const Int &number) {
    Box row = rows.getBlock(number);
    EntryList list(code, words, room, step.block);
    if (nest.sort->count == nest.axes[axis].extent || row[axis].most <= step.block)
      sortRow(code, row, list);
    else
      selectFromRow(code, row, list);
    Memory sorted{list.locate(0).back(), code.i64, along};
    forEachVector(code, row, Interval(0, wanted), [&](Point &point) {
      Value indices = point.load(sorted);
      if (sharesWord)
        indices =
            code.emit<LLVM::AndOp>(indices, repeatLike(code, indices, llvm::maxUIntN(indexBits)));
      point.store(indices, point.getMemory(store.buffer, store.index));
    });
  };
  code.unlessZero(wanted, [&] {
    code.loop(findFirstRow(unit[0].begin), findFirstRow(unit[0].begin + unit[0].count), 1, emitRow);
  });
}

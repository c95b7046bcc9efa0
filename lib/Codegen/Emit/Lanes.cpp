// Each access takes the first way that fits: consecutive elements, a run of memory and a shuffle,
// or one address a lane.

#include "Lanes.h"

using namespace mlir;
using namespace gk;

Int Lanes::countUsed() const {
  return spans.empty() ? 1 : steps * (countPoints() / spans.back().count);
}

static Value maskFirst(Code &code, int64_t lanes, const Int &used) {
  if (used.isStatic())
    return getTable(code, 1, lanes, [&](int64_t lane) { return lane < used.getConstant(); });
  // LLVM leaves a mask made of an integer's bits outside loops, but sinks a comparison to its uses.
  if (code.machine.hasAvx512 && lanes >= 8 && lanes < 64) {
    Value one = code.get(1);
    Value bits = code.emit<LLVM::SubOp>(code.emit<LLVM::ShlOp>(one, code.get(used)), one);
    bits = code.emit<LLVM::TruncOp>(code.builder.getIntegerType(lanes), bits);
    return code.emit<LLVM::BitcastOp>(VectorType::get(lanes, code.builder.getI1Type()), bits);
  }
  Value limit =
      splat(code, code.emit<LLVM::TruncOp>(code.builder.getI32Type(), code.get(used)), lanes);
  Value numbers = getTable(code, 32, lanes, [](int64_t lane) { return lane; });
  return code.emit<LLVM::ICmpOp>(Code::Predicate::slt, numbers, limit);
}

Value Lanes::getMask(Code &code) const {
  Int used = countUsed();
  return used.is(count()) ? nullptr : maskFirst(code, count(), used);
}

Value Lanes::getMaskOfNew(Code &code) const {
  if (repeats.is(0))
    return getMask(code);
  Value repeated = maskFirst(code, count(), Lanes{spans, repeats}.countUsed());
  return code.emit<LLVM::XOrOp>(maskFirst(code, count(), countUsed()), repeated);
}

Value Lanes::emitOffsets(Code &code, const Index &index, unsigned width) const {
  if (std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(spans, index))
    return getTable(code, width, count(),
                    [&](int64_t lane) { return (*offsets)[std::min(lane, countPoints() - 1)]; });
  assert(spans.size() == 1 && width == 64 && "several axes share a vector only if all is static");
  Value stride = splat(code, code.get(code.evaluate(index.strides[spans.front().axis])), count());
  return code.emit<LLVM::MulOp>(getTable(code, 64, count(), [](int64_t lane) { return lane; }),
                                stride);
}

bool gk::hasMaskedMoves(const Machine &machine, Type element) {
  return machine.hasAvx512 || (machine.vectorBits == 256 && getElementBytes(element) >= 4);
}

/// A run of known length moves in pieces whose lengths are powers of two, since a mask does not
/// spare an access the cache lines that it overhangs. Only AVX-512 masks the last piece.
static void forEachPiece(Code &code, Type element, int64_t length,
                         function_ref<void(int64_t start, int64_t lanes, int64_t used)> move) {
  for (int64_t start = 0; start < length;) {
    int64_t left = length - start;
    bool isLast = code.machine.hasAvx512 && left * getElementBytes(element) < 64;
    int64_t used = isLast ? left : static_cast<int64_t>(std::bit_floor<uint64_t>(left));
    move(start, roundUpToPowerOfTwo(used), used);
    start += used;
  }
}

/// At most one register. Given its own masked load for AVX2, LLVM 22 loads every lane if it finds
/// only late that the mask is all false. It leaves the processor's instruction alone.
static Value loadWithAvx2(Code &code, Value pointer, Value mask, Value otherwise) {
  int64_t lanes = countLanes(mask), bytes = getElementBytes(getElementTypeOrSelf(otherwise));
  int64_t whole = std::max(lanes, 16 / bytes);
  auto repeat = [&](unsigned width, int64_t value) {
    return getTable(code, width, whole, [&](int64_t) { return value; });
  };
  // Only the sign bits: instcombine would turn a mask of all ones back into a masked load.
  Value signs =
      code.emit<LLVM::SelectOp>(insertLanes(code, repeat(1, 0), 0, mask),
                                repeat(8 * bytes, llvm::minIntN(8 * bytes)), repeat(8 * bytes, 0));
  StringAttr name =
      code.builder.getStringAttr(Twine("llvm.x86.avx2.maskload.") + (bytes == 4 ? "d" : "q") +
                                 (whole * bytes == 32 ? ".256" : ""));
  Value bits = code.emit<LLVM::CallIntrinsicOp>(signs.getType(), name, ValueRange{pointer, signs})
                   .getResult(0);
  Value loaded =
      code.emit<LLVM::BitcastOp>(otherwise.getType(), extractLanes(code, bits, 0, lanes));
  return code.emit<LLVM::SelectOp>(mask, loaded, otherwise);
}

static Value loadRunWhere(Code &code, Value pointer, Value mask, Value otherwise) {
  Type element = getElementTypeOrSelf(otherwise);
  if (code.machine.hasAvx512 || !hasMaskedMoves(code.machine, element))
    return code.emit<LLVM::MaskedLoadOp>(otherwise.getType(), pointer, mask, otherwise, 1, false);
  int64_t lanes = countLanes(mask);
  int64_t step = std::min<int64_t>(lanes, code.machine.vectorBits / 8 / getElementBytes(element));
  Value vector = otherwise;
  for (int64_t start = 0; start < lanes; start += step) {
    Value from = code.advance(pointer, element, start),
          where = extractLanes(code, mask, start, step);
    vector =
        insertLanes(code, vector, start,
                    loadWithAvx2(code, from, where, extractLanes(code, otherwise, start, step)));
  }
  return vector;
}

/// Without masks, a run of unknown length moves in one piece for each bit of that length, the
/// longest first in memory. If it has the piece of `size`, this gives what `move` does at that
/// piece's address, and otherwise `vector`.
static Value moveIfPresent(Code &code, Value pointer, Type element, const Int &used, int64_t size,
                           Value vector, function_ref<Value(Value address)> move) {
  return code.choose(
      code.compare(Code::Predicate::ne, used / size % 2, 0),
      [&] { return move(code.advance(pointer, element, used - used % (2 * size))); },
      [&] { return vector; });
}

static Value loadWithoutMask(Code &code, Value pointer, Type element, int64_t lanes,
                             const Int &used) {
  Value vector = getZeros(code, element, lanes);
  for (int64_t size = 1; size <= lanes; size *= 2)
    vector = moveIfPresent(code, pointer, element, used, size, vector, [&](Value address) {
      Value piece = extractLanes(code, loadRun(code, address, element, size, size), 0, lanes);
      return shuffle(code, piece, vector, lanes,
                     [&](int64_t lane) { return lane < size ? lane : lanes + lane - size; });
    });
  return vector;
}

static void storeWithoutMask(Code &code, Value vector, Value pointer, Type element,
                             const Int &used) {
  int64_t lanes = countLanes(vector);
  for (int64_t size = lanes; size >= 1; size /= 2)
    vector = moveIfPresent(code, pointer, element, used, size, vector, [&](Value address) {
      code.store(extractLanes(code, vector, 0, size), address);
      return shuffle(code, vector, vector, lanes,
                     [&](int64_t lane) { return (lane + size) % lanes; });
    });
}

static Value loadPiece(Code &code, Value pointer, Type element, int64_t lanes, const Int &used) {
  Type stored = getMemoryType(element);
  if (!used.is(lanes))
    return loadRunWhere(code, pointer, maskFirst(code, lanes, used),
                        getZeros(code, element, lanes));
  return lanes == 1 ? splat(code, code.load(stored, pointer), 1)
                    : code.load(VectorType::get(lanes, stored), pointer);
}

static void storePiece(Code &code, Value vector, Value pointer, const Int &used) {
  if (int64_t lanes = countLanes(vector); used.is(lanes))
    code.store(vector, pointer);
  else
    code.emit<LLVM::MaskedStoreOp>(vector, pointer, maskFirst(code, lanes, used), 1);
}

Value gk::loadRun(Code &code, Value pointer, Type element, int64_t lanes, const Int &used) {
  if (!used.isStatic() && !hasMaskedMoves(code.machine, element))
    return loadWithoutMask(code, pointer, element, lanes, used);
  if (!used.isStatic() || used.is(lanes))
    return loadPiece(code, pointer, element, lanes, used);
  Value vector = getZeros(code, element, lanes);
  forEachPiece(code, element, used.getConstant(), [&](int64_t start, int64_t length, int64_t part) {
    Value piece = loadPiece(code, code.advance(pointer, element, start), element, length, part);
    vector = insertLanes(code, vector, start, piece);
  });
  return vector;
}

void gk::storeRun(Code &code, Value vector, Value pointer, Type element, const Int &used) {
  if (!used.isStatic() && !hasMaskedMoves(code.machine, element))
    return storeWithoutMask(code, vector, pointer, element, used);
  if (!used.isStatic())
    return storePiece(code, vector, pointer, used);
  forEachPiece(code, element, used.getConstant(), [&](int64_t start, int64_t length, int64_t part) {
    Value piece = extractLanes(code, vector, start, length);
    storePiece(code, piece, code.advance(pointer, element, start), part);
  });
}

static bool isConsecutive(const Lanes &lanes, const Index &index) {
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(lanes.spans, index);
  return offsets && llvm::equal(*offsets, llvm::seq(lanes.countPoints()));
}

static Value emitOffsets(Code &code, const Lanes &lanes, const Index &index) {
  std::optional<SmallVector<int64_t>> offsets = getLaneOffsets(lanes.spans, index);
  return lanes.emitOffsets(code, index,
                           offsets && llvm::all_of(*offsets, llvm::isInt<32>) ? 32 : 64);
}

static Value getAddresses(Code &code, Value pointer, Value like, Value offsets) {
  return code.emit<LLVM::GEPOp>(VectorType::get(countLanes(offsets), code.pointerType),
                                getElementTypeOrSelf(like), pointer, ValueRange(offsets));
}

Value gk::gatherWhere(Code &code, Value pointer, Value offsets, Value mask, Value otherwise) {
  return code.emit<LLVM::masked_gather>(otherwise.getType(),
                                        getAddresses(code, pointer, otherwise, offsets), mask,
                                        ValueRange(otherwise), 1);
}

static Value pickLanes(Code &code, Value run, ArrayRef<int64_t> offsets, int64_t lowest) {
  return shuffle(code, run, run, roundUpToPowerOfTwo(std::ssize(offsets)), [&](int64_t lane) {
    return offsets[std::min(lane, std::ssize(offsets) - 1)] - lowest;
  });
}

/// For each element of the run of memory that the lanes span, its lane or -1.
static SmallVector<int64_t> findLanesInRun(ArrayRef<int64_t> offsets, int64_t lowest) {
  SmallVector<int64_t> lanes(roundUpToPowerOfTwo(*llvm::max_element(offsets) - lowest + 1), -1);
  for (auto [lane, offset] : llvm::enumerate(offsets))
    lanes[offset - lowest] = static_cast<int64_t>(lane);
  return lanes;
}

static bool areDistinct(SmallVector<int64_t> offsets) {
  llvm::sort(offsets);
  return std::adjacent_find(offsets.begin(), offsets.end()) == offsets.end();
}

Value gk::loadLanesWhere(Code &code, Value pointer, const Index &index, const Lanes &lanes,
                         Value mask, Value otherwise) {
  if (isConsecutive(lanes, index))
    return loadRunWhere(code, pointer, mask, otherwise);
  Type element = getElementTypeOrSelf(otherwise);
  if (!areLanesCompact(lanes.spans, index) || !areDistinct(*getLaneOffsets(lanes.spans, index)) ||
      !hasMaskedMoves(code.machine, element))
    return gatherWhere(code, pointer, emitOffsets(code, lanes, index), mask, otherwise);

  SmallVector<int64_t> offsets = *getLaneOffsets(lanes.spans, index);
  int64_t lowest = *llvm::min_element(offsets), count = lanes.count();
  SmallVector<int64_t> owners = findLanesInRun(offsets, lowest);
  Value none = getTable(code, 1, count, [](int64_t) { return 0; });
  Value wanted = shuffle(code, mask, none, std::ssize(owners),
                         [&](int64_t at) { return owners[at] < 0 ? count : owners[at]; });
  Value run = loadRunWhere(code, code.advance(pointer, element, lowest), wanted,
                           getZeros(code, element, std::ssize(owners)));
  return code.emit<LLVM::SelectOp>(mask, pickLanes(code, run, offsets, lowest), otherwise);
}

Value gk::loadLanes(Code &code, Value pointer, Type element, const Index &index,
                    const Lanes &lanes) {
  int64_t count = lanes.count();
  if (isConsecutive(lanes, index))
    return loadRun(code, pointer, element, count, lanes.countUsed());
  auto gather = [&] {
    Value mask = maskFirst(code, count, lanes.countUsed());
    return loadLanesWhere(code, pointer, index, lanes, mask, getZeros(code, element, count));
  };

  const auto &[outerAxis, mostSteps] = lanes.spans.back();
  const Extent &stride = index.strides[outerAxis];
  if (code.sizes.isZeroOrOne(stride))
    return code.choose(
        code.compare(Code::Predicate::ne, code.evaluate(stride), 0),
        [&] { return loadRun(code, pointer, element, count, lanes.countUsed()); },
        [&] { return splat(code, loadRun(code, pointer, element, 1, 1), count); });
  if (!areLanesCompact(lanes.spans, index) || (stride.getConstant() < 0 && !lanes.steps.isStatic()))
    return gather();

  SmallVector<int64_t> offsets = *getLaneOffsets(lanes.spans, index);
  int64_t lowest = *llvm::min_element(offsets), length = *llvm::max_element(offsets) - lowest + 1;
  Value start = code.advance(pointer, element, lowest);
  Value run = loadRun(code, start, element, roundUpToPowerOfTwo(length),
                      length - (mostSteps - lanes.steps) * stride.getConstant());
  return pickLanes(code, run, offsets, lowest);
}

void gk::storeLanes(Code &code, Value vector, Value pointer, Type element, const Index &index,
                    const Lanes &lanes) {
  if (isConsecutive(lanes, index))
    return storeRun(code, vector, pointer, element, lanes.countUsed());
  if (!areLanesCompact(lanes.spans, index) || !lanes.steps.isStatic() ||
      !hasMaskedMoves(code.machine, element)) {
    Value addresses = getAddresses(code, pointer, vector, emitOffsets(code, lanes, index));
    code.emit<LLVM::masked_scatter>(vector, addresses,
                                    maskFirst(code, lanes.count(), lanes.countUsed()), 1);
    return;
  }
  SmallVector<int64_t> offsets = *getLaneOffsets(lanes.spans, index);
  int64_t lowest = *llvm::min_element(offsets);
  SmallVector<int64_t> sources = findLanesInRun(offsets, lowest);
  int64_t length = std::ssize(sources);
  Value run = shuffle(code, vector, vector, length, [&](int64_t at) { return sources[at]; });
  Value mask = getTable(code, 1, length, [&](int64_t at) { return sources[at] >= 0; });
  code.emit<LLVM::MaskedStoreOp>(run, code.advance(pointer, element, lowest), mask, 1);
}

// Runs are merged half a block at a time, with no branch that depends on the entries.

#include "EntryList.h"

using namespace mlir;
using namespace gk;
using Predicate = Code::Predicate;

Entries EntryList::locateInMemory(const Int &place) const {
  return llvm::map_to_vector(words,
                             [&](Value word) { return code.advance(word, code.i64, place); });
}

Entries EntryList::load(const Int &place, std::optional<int64_t> lanes) const {
  Type type = lanes ? VectorType::get(*lanes, code.i64) : code.i64;
  return llvm::map_to_vector(locateInMemory(place), [&](Value at) { return code.load(type, at); });
}

void EntryList::store(const Entries &entries, const Int &place) const {
  for (auto [word, address] : llvm::zip_equal(entries, locateInMemory(place)))
    code.store(word, address);
}

void EntryList::appendFirst(const Entries &entries, const Int &count) {
  store(entries, start.get() + size.get());
  size.set(size.get() + count);
}

// It stores all the lanes, and then closes the gaps.
void EntryList::appendWhere(Value mask, function_ref<Entries()> getEntries) {
  Value bits = code.emit<LLVM::BitcastOp>(code.builder.getIntegerType(countLanes(mask)), mask);
  if (bits.getType() != code.i64)
    bits = code.emit<LLVM::ZExtOp>(code.i64, bits);
  code.when(code.expect(code.compare(Predicate::eq, {code, bits}, 0)), nullptr, [&] {
    Int end = start.get() + size.get();
    store(getEntries(), end);
    Variable left(code, {code, bits});
    code.repeat([&] {
      Value rest = code.get(left.get());
      Int lane(code, code.emit<LLVM::CountTrailingZerosOp>(code.i64, rest, /*isZeroPoison=*/true));
      appendFirst(load(end + lane), 1);
      left.set({code, code.emit<LLVM::AndOp>(rest, code.get(Int(code, rest) - 1))});
      return code.compare(Predicate::ne, left.get(), 0);
    });
  });
}

// The upper half of each merge waits for the next vector of the run whose head is lower. The counts
// are multiples of half a block, and the first is not 0.
void EntryList::merge(const Int &first, const Int &firstCount, const Int &second,
                      const Int &secondCount, const Int &target, const Int &wanted) {
  int64_t half = block / 2;
  Int firstEnd = first + firstCount, secondEnd = second + secondCount;
  Variable left(code, first + half), right(code, second);
  code.carried = load(first, half);
  Int merged = smaller(firstCount + secondCount - half, wanted);
  code.loop(merged, half, [&](const Int &done) {
    Int a = left.get(), b = right.get();
    Entries headOfA = load(a), headOfB = load(b);
    Value isLower = comesBefore(code, headOfA, headOfB);
    isLower = code.emit<LLVM::AndOp>(isLower, code.compare(Predicate::slt, a, firstEnd));
    Value takesA = code.emit<LLVM::OrOp>(isLower, code.compare(Predicate::sge, b, secondEnd));
    Int taken = Int(code, code.emit<LLVM::ZExtOp>(code.i64, takesA)) * half;
    left.set(a + taken);
    right.set(b + half - taken);
    Entries low = code.carried, high = load(code.select(takesA, a, b), half);
    mergeHalves(code, low, high);
    store(low, target + done);
    code.carried = high;
  });
  store(code.carried, target + merged);
  code.carried.clear();
}

void EntryList::sort(const Int &wanted, int64_t most) {
  int64_t half = block / 2;
  Entries last(words.size(), splat(code, code.get(INT64_MAX), block));
  store(last, start.get() + size.get());
  Int padded = most <= block ? block : divideUp(size.get(), block) * block;
  code.loop(padded, block, [&](const Int &offset) {
    Int place = start.get() + offset;
    Entries low = load(place, half), high = load(place + half, half);
    sortHalves(code, low, high);
    store(low, place);
    store(high, place + half);
  });
  size.set(wanted);
  if (most <= block)
    return;

  // Only the start of a long run can be wanted.
  Int useful = divideUp(wanted, half) * half;
  Variable run(code, block);
  auto hasRuns = [&] { return code.compare(Predicate::slt, run.get(), padded); };
  auto mergeRuns = [&] {
    Int length = run.get(), from = start.get(), to = room - from;
    Int mostTaken = smaller(length, useful);
    code.loop(divideUp(padded, length * 2), 1, [&](const Int &pair) {
      Int first = pair * length * 2, second = smaller(first + length, padded);
      merge(from + first, smaller(second - first, mostTaken), from + second,
            smaller(padded - second, mostTaken), to + first, useful);
    });
    start.set(to);
    run.set(length * 2);
    return hasRuns();
  };
  code.when(hasRuns(), [&] { code.repeat(mergeRuns); });
}

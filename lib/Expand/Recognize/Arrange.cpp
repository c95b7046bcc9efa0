// Slices, a transpose and a broadcast, each only if it is needed, with reshapes between them.

#include "Arrange.h"

using namespace mlir;

namespace gk::recognition {

Sizes emitSizes(Builder &builder, TermReader &reader, const Index &index) {
  return llvm::map_to_vector<6>(index, [&](DigitsRef axis) {
    return reader.getKnowledge().sizes.emit(builder, reader.getDigits().getSize(axis));
  });
}

/// Slices away the digits that are not `kept`, from either end of each axis.
static Tensor keepDigits(Tensor x, TermReader &reader, Index &index, DigitsRef kept) {
  DigitTable &digits = reader.getDigits();
  auto isKept = [&](Digit digit) { return llvm::is_contained(kept, digit); };
  for (auto [axis, position] : llvm::enumerate(index)) {
    if (llvm::all_of(position, isKept))
      continue;
    DigitsRef middle = DigitsRef(position).drop_until(isKept);
    DigitsRef after = middle.drop_while(isKept);
    auto isFree = [&](Digit digit) { return isKept(digit) || !digits.getValue(digit); };
    Extent start = digits.getPosition(position, llvm::filter_to_vector(position, isFree));
    middle = middle.drop_back(after.size());
    if (llvm::any_of(after, isKept) || !digits.getSize(position).isStatic() || !start.isStatic()) {
      x.getBuilder().fail("no slice takes these elements");
      return x;
    }
    x = sliceAxis(x, axis, start.getConstant(), digits.getSize(middle).getConstant(),
                  digits.getSize(after).getConstant());
    position = Digits(middle);
  }
  return x;
}

/// The axes of `to`, cut wherever `from` does not go on with the same digit.
static Index findRuns(DigitsRef from, const Index &to) {
  Index runs;
  for (DigitsRef axis : to) {
    runs.emplace_back();
    for (Digit digit : axis) {
      if (!runs.back().empty()) {
        const Digit *last = llvm::find(from, runs.back().back()), *next = llvm::find(from, digit);
        if (next == from.end() ? last != next : last + 1 != next)
          runs.emplace_back();
      }
      runs.back().push_back(digit);
    }
  }
  return runs;
}

Tensor arrange(Tensor x, TermReader &reader, Index from, const Index &to) {
  Builder &builder = x.getBuilder();
  Digits wanted = flatten(to);
  x = keepDigits(x, reader, from, wanted);
  Digits held = flatten(from);
  for (DigitsRef all : {DigitsRef(held), DigitsRef(wanted)})
    if (llvm::SmallDenseSet<Digit, 8>(all.begin(), all.end()).size() != all.size())
      builder.fail("no view takes a diagonal");
  if (!builder.getError().empty())
    return x;
  auto reshapeTo = [&](const Index &index) {
    if (index != from)
      x = reshape(x, emitSizes(builder, reader, index));
    from = index;
  };

  Index runs = findRuns(held, to), unrepeated = runs;
  for (Digits &run : unrepeated)
    if (!run.empty() && !llvm::is_contained(held, run.front()))
      run.clear();
  if (flatten(unrepeated) != held) {
    // The axes of size 1 stay in their places, and the others fill the rest in their old order.
    auto moving = llvm::filter_to_vector(unrepeated, [](DigitsRef run) { return !run.empty(); });
    llvm::sort(moving, [&](DigitsRef lhs, DigitsRef rhs) {
      return llvm::find(held, lhs.front()) < llvm::find(held, rhs.front());
    });
    Index before = unrepeated;
    auto *next = moving.begin();
    for (Digits &run : before)
      if (!run.empty())
        run = *next++;
    auto order = llvm::to_vector(llvm::seq<int64_t>(std::ssize(runs)));
    for (auto [source, run] : llvm::zip_equal(order, unrepeated))
      if (!run.empty())
        source = llvm::find(before, run) - before.begin();
    reshapeTo(before);
    x = transpose(x, order);
    from = unrepeated;
  }
  if (unrepeated != runs) {
    reshapeTo(unrepeated);
    x = broadcastTo(x, emitSizes(builder, reader, runs));
    from = runs;
  }
  reshapeTo(to);
  return x;
}

} // namespace gk::recognition

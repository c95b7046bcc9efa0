// Blocks keep what is known of their sizes, so that static shapes need no masks at run time.

#include "Tiling.h"

using namespace mlir;
using namespace gk;

Interval::Interval(const Int &begin, const Int &count) : begin(begin), count(count) {
  if (count.isStatic())
    counts.push_back(most = count.getConstant());
}

Interval Interval::getBlock(const Int &size, const Int &number) const {
  if (size.isStatic() && size.getConstant() >= most)
    return *this;
  Int start = number * size;
  SmallVector<int64_t, 2> possible;
  if (size.is(1))
    possible.push_back(1);
  else if (size.isStatic())
    for (int64_t whole : counts)
      for (int64_t part : {std::min(whole, size.getConstant()), whole % size.getConstant()})
        if (part != 0 && !llvm::is_contained(possible, part))
          possible.push_back(part);

  Interval block(begin + start,
                 possible.size() == 1 ? possible.front() : smaller(size, count - start));
  block.most = std::min(block.most, size.isStatic() ? size.getConstant() : most);
  block.counts = possible;
  return block;
}

std::optional<int64_t> Interval::getRemainder(int64_t size) const {
  if (counts.empty() && size != 1)
    return std::nullopt;
  int64_t remainder = 0;
  for (int64_t possible : counts) {
    if (possible % size != 0 && remainder != 0 && possible % size != remainder)
      return std::nullopt;
    remainder = std::max(remainder, possible % size);
  }
  return remainder;
}

Box gk::getWholeBox(Code &code, const Nest &nest) {
  return llvm::map_to_vector<4>(
      nest.axes, [&](const Axis &axis) { return Interval(0, code.evaluate(axis.extent)); });
}

Tiling &Tiling::cut(AxisId axis, const Int &size, int64_t most) {
  sizes[axis] = {size, most};
  return *this;
}

Tiling &Tiling::cut(ArrayRef<int64_t> blockSizes) {
  for (auto [axis, size] : llvm::enumerate(blockSizes))
    if (size != 0)
      cut(axis, size);
  return *this;
}

Tiling &Tiling::fill(AxisSet set, Int budget) {
  for (SmallVector<AxisId> axes = listAxes(set); AxisId axis : llvm::reverse(axes)) {
    cut(axis, budget);
    budget = countFitting(budget, whole[axis].count);
  }
  return *this;
}

Int Tiling::countBlocks(AxisId axis) const {
  const std::optional<Size> &size = sizes[axis];
  if (!size || (size->value.isStatic() && size->value.getConstant() >= whole[axis].most))
    return 1;
  return divideUp(whole[axis].count, size->value);
}

Int Tiling::countBlocks() const {
  Int count = 1;
  for (AxisId axis = 0; axis < whole.size(); ++axis)
    count = count * countBlocks(axis);
  return count;
}

Interval Tiling::getBlock(AxisId axis, const Int &number) const {
  const std::optional<Size> &size = sizes[axis];
  if (!size)
    return whole[axis];
  Interval block = whole[axis].getBlock(size->value, number);
  block.most = std::min(block.most, size->most);
  return block;
}

Box Tiling::getBlock(Int number) const {
  SmallVector<std::pair<AxisId, Int>> digits;
  for (AxisId axis = 0; axis < whole.size(); ++axis)
    if (Int count = countBlocks(axis); !count.is(1))
      digits.emplace_back(axis, count);
  Box block = whole;
  while (!digits.empty()) {
    auto [axis, count] = digits.pop_back_val();
    Int higher = digits.empty() ? 0 : divideRarely(number, count);
    block[axis] = getBlock(axis, number - higher * count);
    number = higher;
  }
  return block;
}

void Tiling::forEachBlock(Code &code, function_ref<void(const Box &)> body) const {
  Box block = whole;
  std::function<void(AxisId)> loopFrom = [&](AxisId axis) {
    if (axis == whole.size())
      return body(block);
    code.loop(countBlocks(axis), 1, [&](const Int &number) {
      block[axis] = getBlock(axis, number);
      loopFrom(axis + 1);
    });
  };
  loopFrom(0);
}

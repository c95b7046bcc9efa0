// Sizes are integers, so these formulas work on exact fractions.

#include "Resizing.h"

#include <cmath>

using namespace gk;

Size gk::scaleSize(Size size, float scale) {
  int64_t unit = 1;
  while (scale != std::floor(scale)) {
    scale *= 2;
    unit *= 2;
  }
  Size exact = size * static_cast<int64_t>(scale);
  Size whole = exact / unit;
  if (unit <= 256)
    return whole;
  // In f32, the product reaches the next integer if it is short by at most 2^-25 of the least power
  // of two that is not below that integer.
  Size next = whole + 1, power = int64_t{1} << 24;
  for (int shift : {16, 8, 4, 2, 1}) {
    Size lower = power / (int64_t{1} << shift);
    power = selectSize(Comparison::Ge, lower, next, lower, power);
  }
  Size slack = power * unit / (int64_t{1} << 25);
  return selectSize(Comparison::Le, next * unit - exact, slack, next, whole);
}

Size SizeRatio::times(Size size) const {
  Size dividend = size * over * 2 + under;
  return dividend / (under * 2);
}

SizeRatio gk::findExtremeRatio(llvm::ArrayRef<Size> wanted, llvm::ArrayRef<Size> sizes,
                               bool least) {
  SizeRatio best{wanted.front(), sizes.front()};
  Comparison beats = least ? Comparison::Lt : Comparison::Gt;
  for (auto [over, under] : llvm::drop_begin(llvm::zip_equal(wanted, sizes))) {
    Size own = over * best.under, other = best.over * under;
    best = {selectSize(beats, own, other, over, best.over),
            selectSize(beats, own, other, under, best.under)};
  }
  return best;
}

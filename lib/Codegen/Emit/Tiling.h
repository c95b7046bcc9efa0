// Boxes of a nest's points, and their division into blocks.

#ifndef GK_LIB_CODEGEN_EMIT_TILING_H
#define GK_LIB_CODEGEN_EMIT_TILING_H

#include "Code.h"

#include "Nest/Blocks.h"

namespace gk {

/// Consecutive positions on one axis.
struct Interval {
  static constexpr int64_t unbounded = std::numeric_limits<int64_t>::max();

  Interval(const Int &begin, const Int &count);

  /// Block number `number`, when it is cut into blocks of `size`. The last may be short.
  Interval getBlock(const Int &size, const Int &number) const;
  /// count % size, if that is either 0 or a number known at compile time.
  std::optional<int64_t> getRemainder(int64_t size) const;

  Int begin, count;
  int64_t most = unbounded;
  /// The values that `count` may have, or none if they are unknown.
  llvm::SmallVector<int64_t, 2> counts;
};

/// A range on each axis.
using Box = llvm::SmallVector<Interval, 4>;

Box getWholeBox(Code &code, const Nest &nest);

/// A box, cut into blocks on some of its axes.
class Tiling {
public:
  explicit Tiling(const Box &whole) : whole(whole), sizes(whole.size()) {}

  /// `most` bounds a size that is known only at run time.
  Tiling &cut(AxisId axis, const Int &size, int64_t most = Interval::unbounded);
  /// Cuts the axes whose size is not 0.
  Tiling &cut(llvm::ArrayRef<int64_t> blockSizes);
  /// Makes blocks of about `budget` points of `set`, at least 1, from the innermost axis outwards.
  Tiling &fill(AxisSet set, Int budget);

  Int countBlocks() const;
  /// Blocks are numbered in row-major order.
  Box getBlock(Int number) const;
  void forEachBlock(Code &code, llvm::function_ref<void(const Box &)> body) const;

private:
  struct Size {
    Int value;
    int64_t most;
  };
  Int countBlocks(AxisId axis) const;
  Interval getBlock(AxisId axis, const Int &number) const;

  Box whole;
  llvm::SmallVector<std::optional<Size>, 4> sizes;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_TILING_H

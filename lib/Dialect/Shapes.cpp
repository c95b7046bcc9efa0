// The checks of axes and shapes that all ops share.

#include "gk/Dialect/Shapes.h"

#include "Mistake.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gk;
using llvm::Error;
using llvm::Expected;

constexpr int64_t unknown = ShapedType::kDynamic;
constexpr uint64_t maxElements = uint64_t(1) << 56;

/// What is known of two sizes that must be equal.
static int64_t refine(int64_t lhs, int64_t rhs) { return lhs == unknown ? rhs : lhs; }

std::string gk::formatShape(ShapeRef shape) {
  auto format = [](int64_t size) { return size == unknown ? "?" : std::to_string(size); };
  return "(" + llvm::join(llvm::map_range(shape, format), ", ") + ")";
}

Error gk::checkShape(ShapeRef shape) {
  uint64_t count = 1;
  for (int64_t size : shape) {
    if (size < 0 && size != unknown)
      return mistake("shape {0} has a negative size", formatShape(shape));
    count = llvm::SaturatingMultiply<uint64_t>(count, std::max<int64_t>(size, 1));
  }
  if (count > maxElements)
    return mistake("shape {0} has more than 2^56 elements", formatShape(shape));
  return Error::success();
}

Expected<int64_t> gk::normalizeAxis(int64_t axis, int64_t rank) {
  if (rank == 0)
    return mistake("axis {0} does not exist at rank 0", axis);
  if (axis < -rank || axis >= rank)
    return mistake("axis {0} is outside [{1}, {2}] for rank {3}", axis, -rank, rank - 1, rank);
  return axis < 0 ? axis + rank : axis;
}

Expected<SmallVector<int64_t>> gk::normalizeAxes(ArrayRef<int64_t> axes, int64_t rank) {
  SmallVector<int64_t> normal;
  for (int64_t axis : axes) {
    Expected<int64_t> position = normalizeAxis(axis, rank);
    if (!position)
      return position.takeError();
    if (llvm::is_contained(normal, *position))
      return mistake("axis {0} is named twice", *position);
    normal.push_back(*position);
  }
  llvm::sort(normal);
  return normal;
}

Expected<Shape> gk::inferBroadcastShape(ShapeRef lhs, ShapeRef rhs) {
  Shape result(lhs.size() >= rhs.size() ? lhs : rhs);
  ShapeRef shorter = lhs.size() >= rhs.size() ? rhs : lhs;
  for (auto [size, other] : llvm::zip(llvm::reverse(result), llvm::reverse(shorter))) {
    if (size != 1 && other != 1 && !mayBeEqual(size, other))
      return mistake("shapes {0} and {1} do not broadcast", formatShape(lhs), formatShape(rhs));
    if (other != 1)
      size = size == 1 ? other : refine(size, other);
  }
  if (Error error = checkShape(result))
    return error;
  return result;
}

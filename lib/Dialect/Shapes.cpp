// Shape inference for the primitives.

#include "gk/Dialect/Shapes.h"

#include "OpSupport.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace gk;
using llvm::Error;
using llvm::Expected;

constexpr int64_t unknown = ShapedType::kDynamic;
constexpr int64_t maxElements = int64_t(1) << 56;

/// What is known of two sizes that must be equal.
static int64_t refine(int64_t lhs, int64_t rhs) { return lhs == unknown ? rhs : lhs; }

// Sizes saturate, so that checkShape catches an overflow.
static int64_t clampSize(uint64_t size) {
  return static_cast<int64_t>(std::min<uint64_t>(size, INT64_MAX));
}
static int64_t addSizes(int64_t lhs, int64_t rhs) {
  return lhs == unknown || rhs == unknown ? unknown
                                          : clampSize(llvm::SaturatingAdd<uint64_t>(lhs, rhs));
}
static int64_t multiplySizes(int64_t lhs, int64_t rhs) {
  return lhs == unknown || rhs == unknown ? unknown
                                          : clampSize(llvm::SaturatingMultiply<uint64_t>(lhs, rhs));
}

static Expected<Shape> checked(Shape shape) {
  if (Error error = checkShape(shape))
    return error;
  return shape;
}

std::string gk::formatShape(ShapeRef shape) {
  auto format = [](int64_t size) { return size == unknown ? "?" : std::to_string(size); };
  return "(" + llvm::join(llvm::map_range(shape, format), ", ") + ")";
}

Error gk::checkShape(ShapeRef shape) {
  int64_t count = 1;
  for (int64_t size : shape) {
    if (size < 0 && size != unknown)
      return mistake("shape {0} has a negative size", formatShape(shape));
    count = multiplySizes(count, std::max<int64_t>(size, 1));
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
  return checked(result);
}

Error gk::checkBroadcastTo(ShapeRef input, ShapeRef target) {
  bool fits = input.size() <= target.size();
  for (auto [from, to] : llvm::zip(llvm::reverse(input), llvm::reverse(target)))
    fits &= from == 1 || mayBeEqual(from, to);
  if (!fits)
    return mistake("shape {0} does not broadcast to {1}", formatShape(input), formatShape(target));
  return checkShape(target);
}

Error gk::checkReshape(ShapeRef input, ShapeRef target) {
  for (ShapeRef shape : {input, target})
    if (Error error = checkShape(shape))
      return error;
  auto count = [](ShapeRef shape) {
    return llvm::is_contained(shape, 0) ? 0 : llvm::accumulate(shape, int64_t(1), multiplySizes);
  };
  if (!mayBeEqual(count(input), count(target)))
    return mistake("shape {0} has {1} elements, but {2} has {3}", formatShape(input), count(input),
                   formatShape(target), count(target));
  return Error::success();
}

Expected<Shape> gk::inferTransposeShape(ShapeRef input, ArrayRef<int64_t> permutation) {
  if (permutation.size() != input.size() || !isPermutationVector(permutation))
    return mistake("{0} is no permutation of the axes of {1}", formatShape(permutation),
                   formatShape(input));
  return Shape(applyPermutation(input, permutation));
}

Expected<Shape> gk::inferTileShape(ShapeRef input, ShapeRef repeats) {
  if (repeats.size() != input.size() ||
      llvm::any_of(repeats, [](int64_t count) { return count < 0 && count != unknown; }))
    return mistake("repeats {0} need a count of 0 or more for each axis of {1}",
                   formatShape(repeats), formatShape(input));
  Shape result;
  for (auto [size, count] : llvm::zip_equal(input, repeats))
    result.push_back(multiplySizes(size, count));
  return checked(result);
}

Expected<Shape> gk::inferWindowsShape(ShapeRef input, int64_t axis, int64_t size, int64_t stride,
                                      int64_t dilation) {
  if (Error error = checkAxis(axis, std::ssize(input)))
    return error;
  if (size < 1 || stride < 1 || dilation < 1)
    return mistake("a window's size, stride and dilation are positive, not {0}",
                   formatShape({size, stride, dilation}));
  Shape result(input);
  int64_t span = addSizes(multiplySizes(size - 1, dilation), 1);
  if (input[axis] != unknown)
    result[axis] = input[axis] < span ? 0 : (input[axis] - span) / stride + 1;
  result.insert(result.begin() + axis + 1, size);
  return checked(result);
}

Expected<Shape> gk::inferConcatShape(ArrayRef<ShapeRef> inputs, int64_t axis) {
  if (inputs.empty())
    return llvm::createStringError("there is nothing to concatenate");
  Shape result(inputs.front());
  if (Error error = checkAxis(axis, std::ssize(result)))
    return error;
  for (ShapeRef input : inputs.drop_front()) {
    bool fits = input.size() == result.size();
    for (int64_t i = 0; fits && i < std::ssize(result); ++i) {
      fits = i == axis || mayBeEqual(result[i], input[i]);
      result[i] = i == axis ? addSizes(result[i], input[i]) : refine(result[i], input[i]);
    }
    if (!fits)
      return mistake("shapes {0} and {1} differ in more than axis {2}", formatShape(inputs.front()),
                     formatShape(input), axis);
  }
  return checked(result);
}

Expected<Shape> gk::inferPadShape(ShapeRef input, ShapeRef low, ShapeRef high) {
  for (ShapeRef side : {low, high})
    if (side.size() != input.size() || llvm::any_of(side, [](int64_t n) { return n < 0; }))
      return mistake("padding {0} needs a count of 0 or more for each axis of {1}",
                     formatShape(side), formatShape(input));
  Shape result;
  for (auto [size, before, after] : llvm::zip_equal(input, low, high))
    result.push_back(addSizes(addSizes(before, size), after));
  return checked(result);
}

Expected<Shape> gk::inferGatherShape(ShapeRef input, ShapeRef indices, int64_t axis) {
  if (Error error = checkAxis(axis, std::ssize(input)))
    return error;
  Shape result(input.take_front(axis));
  llvm::append_range(result, indices);
  llvm::append_range(result, input.drop_front(axis + 1));
  return checked(result);
}

Expected<Shape> gk::inferReduceShape(ShapeRef input, ArrayRef<int64_t> axes) {
  if (!llvm::is_sorted(axes, std::less_equal<>()))
    return mistake("axes {0} do not ascend", formatShape(axes));
  Shape result(input);
  for (int64_t axis : axes) {
    if (Error error = checkAxis(axis, std::ssize(input)))
      return error;
    result[axis] = 1;
  }
  return result;
}

Expected<Shape> gk::inferMatMulShape(ShapeRef lhs, ShapeRef rhs) {
  size_t rank = lhs.size();
  bool fits = rank >= 2 && rhs.size() == rank && mayBeEqual(lhs.back(), rhs[rank - 2]);
  Shape result(lhs);
  for (size_t axis = 0; fits && axis < rank - 2; ++axis) {
    fits = mayBeEqual(lhs[axis], rhs[axis]);
    result[axis] = refine(lhs[axis], rhs[axis]);
  }
  if (!fits)
    return mistake("shapes {0} and {1} are not (batch..., M, K) and (batch..., K, N)",
                   formatShape(lhs), formatShape(rhs));
  result.back() = rhs.back();
  return checked(result);
}

// Treats views as index arithmetic, factoring shapes into common axes where they need it.

#include "Access.h"

using namespace mlir;
using namespace gk;

Access AccessAlgebra::identity(AxisSet set) const {
  Access access;
  for (auto [id, axis] : llvm::enumerate(axes)) {
    if (!(set & axisBit(id)))
      continue;
    access.push_back({zero(), axis.extent});
    access.back().index.strides[id] = 1;
  }
  return access;
}

Access AccessAlgebra::fix(Access access, AxisSet set, int64_t number) const {
  for (AxisId axis = axes.size(); axis-- > 0;) {
    if (!(set & axisBit(axis)))
      continue;
    int64_t extent = axes[axis].extent.getConstant();
    for (Coordinate &coordinate : access)
      coordinate.index.offset +=
          std::exchange(coordinate.index.strides[axis], 0) * (number % extent);
    number /= extent;
  }
  return access;
}

Index AccessAlgebra::flatten(const Access &access) const {
  Index flat = zero();
  for (const Coordinate &coordinate : access)
    flat = flat * coordinate.size + coordinate.index;
  return flat;
}

bool AccessAlgebra::covers(const Access &access, AxisSet set) const {
  Index flat = flatten(access);
  if (flat.offset != 0 || flat.getAxes() != set)
    return false;
  Extent covered = 1;
  while (set != 0) {
    auto ids = llvm::seq<AxisId>(axes.size());
    auto next = llvm::find_if(
        ids, [&](AxisId id) { return (set & axisBit(id)) && flat.strides[id] == covered; });
    if (next == ids.end())
      return false;
    covered *= axes[*next].extent;
    set &= ~axisBit(*next);
  }
  return covered == product(llvm::map_to_vector(access, [](auto &at) { return at.size; }));
}

std::optional<std::pair<Index, Index>> AccessAlgebra::divide(const Index &index,
                                                             const Extent &divisor) {
  Index quotient = zero(), remainder = zero();
  if (index.offset.isStatic() && divisor.isStatic())
    quotient.offset = llvm::divideFloorSigned(index.offset.getConstant(), divisor.getConstant());
  else
    quotient.offset = index.offset.divideExactly(divisor).value_or(0);
  remainder.offset = index.offset - quotient.offset * divisor;

  // The remainder is affine if it stays within [0, divisor) over the whole nest.
  Extent lowest = remainder.offset, highest = remainder.offset;
  std::optional<Split> split;
  for (auto [id, axis, stride] : llvm::enumerate(axes, index.strides)) {
    if (std::optional<Extent> whole = stride.divideExactly(divisor)) {
      quotient.strides[id] = *whole;
      continue;
    }
    bool ascends = stride.isKnownNonNegative();
    Extent step = ascends ? stride : stride * -1;
    if (!step.isKnownNonNegative())
      return std::nullopt;
    remainder.strides[id] = stride;
    (ascends ? highest : lowest) += stride * (axis.extent - 1);
    std::optional<Extent> inner = divisor.divideExactly(step);
    std::optional<Extent> outer = inner ? axis.extent.divideExactly(*inner) : std::nullopt;
    if (inner && outer && *outer != 1)
      split = {static_cast<AxisId>(id), *outer, *inner};
  }
  if (lowest.isKnownNonNegative() && (divisor - 1 - highest).isKnownNonNegative())
    return std::pair(quotient, remainder);
  proposedSplit = split;
  return std::nullopt;
}

std::optional<Access> AccessAlgebra::regroup(const Access &access, ArrayRef<Extent> shape) {
  Access result =
      llvm::map_to_vector<0>(shape, [&](auto &size) { return Coordinate{zero(), size}; });
  Access outer = access;
  Coordinate pending{zero(), 1};
  auto takeOuter = [&] {
    Coordinate next = outer.pop_back_val();
    pending = {next.index * pending.size + pending.index, next.size * pending.size};
  };

  size_t outermost = llvm::find_if(shape, [](auto &size) { return size != 1; }) - shape.begin();
  for (size_t axis = shape.size(); axis-- > outermost;) {
    const Extent &size = shape[axis];
    if (size == 1)
      continue;
    while (!outer.empty() && (axis == outermost || !pending.size.divideExactly(size)))
      takeOuter();
    if (axis == outermost || pending.size == size) {
      result[axis].index = std::exchange(pending, {zero(), 1}).index;
      continue;
    }
    std::optional<Extent> rest = pending.size.divideExactly(size);
    auto parts = rest ? divide(pending.index, size) : std::nullopt;
    if (!rest || !parts)
      return std::nullopt;
    result[axis].index = parts->second;
    pending = {parts->first, *rest};
  }
  return result;
}

std::optional<Access> AccessAlgebra::throughView(Operation *view, const Access &access) {
  if (isAlias(view))
    return access;
  Extents inputShape = sizes.getShape(view->getOperand(0));
  if (product(inputShape) == 1)
    return Access();

  Extents resultShape = sizes.getShape(view->getResult(0));
  if (auto tile = dyn_cast<TileOp>(view)) {
    resultShape.clear();
    for (auto [count, size] :
         llvm::zip_equal(sizes.getSizes(tile.getRepeats(), tile.getDynamicRepeats()), inputShape))
      resultShape.append({count, size});
  }
  std::optional<Access> result = regroup(access, resultShape);
  if (!result)
    return std::nullopt;
  auto at = [&](size_t axis) { return (*result)[axis].index; };

  Access input =
      llvm::map_to_vector<0>(inputShape, [&](auto &size) { return Coordinate{zero(), size}; });
  for (auto [axis, coordinate] : llvm::enumerate(input)) {
    Index &index = coordinate.index;
    if (isa<BroadcastToOp>(view)) {
      size_t aligned = axis + resultShape.size() - inputShape.size();
      bool repeatsNothing = coordinate.size == resultShape[aligned];
      index = at(aligned) * (repeatsNothing ? 1 : sizes.isNotOne(coordinate.size));
    } else if (auto transpose = dyn_cast<TransposeOp>(view)) {
      index = at(llvm::find(transpose.getPermutation(), axis) - transpose.getPermutation().begin());
    } else if (auto slice = dyn_cast<SliceOp>(view)) {
      index = at(axis) * slice.getSteps()[axis] +
              sizes.getSizes(slice.getStarts(), slice.getDynamicStarts())[axis];
    } else if (auto windows = dyn_cast<WindowsOp>(view)) {
      if (std::cmp_equal(axis, windows.getAxis()))
        index = at(axis) * windows.getStride() + at(axis + 1) * windows.getDilation();
      else
        index = at(std::cmp_less(axis, windows.getAxis()) ? axis : axis + 1);
    } else {
      index = at(2 * axis + 1); // A tile reads the same elements at each repeat.
    }
  }
  return input;
}

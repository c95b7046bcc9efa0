// Shapes, storage, and the operations that only move elements.

#include "Dense.h"

#include "Runtime/Memory.h"

#include "llvm/ADT/Sequence.h"

#include <charconv>
#include <cstdlib>
#include <numeric>

namespace gk::interpreter {

int64_t sameSize(int64_t lhs, int64_t rhs) {
  if (lhs != rhs)
    throw Refusal("sizes must be equal: {0} and {1}", lhs, rhs);
  return lhs;
}

int64_t broadcastSize(int64_t lhs, int64_t rhs) {
  if (lhs != rhs && lhs != 1 && rhs != 1)
    throw Refusal("sizes do not broadcast: {0} and {1}", lhs, rhs);
  return lhs == 1 ? rhs : lhs;
}

Ints broadcastShape(IntsRef lhs, IntsRef rhs) {
  Ints shape(lhs);
  if (rhs.size() > lhs.size())
    shape.insert(shape.begin(), rhs.size() - lhs.size(), 1);
  for (auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(rhs)))
    size = broadcastSize(size, other);
  return shape;
}

int64_t countOf(IntsRef sizes) {
  constexpr Integer limit = Integer(1) << 56;
  Integer count = 1;
  for (int64_t size : sizes) {
    if (size < 0)
      throw Refusal("shape {0} has a negative size", describe(sizes));
    count *= std::max<int64_t>(size, 1);
    if (count > limit)
      throw Refusal("shape {0} has more than 2^56 elements", describe(sizes));
  }
  return llvm::is_contained(sizes, 0) ? 0 : static_cast<int64_t>(count);
}

int64_t countWindows(int64_t length, int64_t size, int64_t stride, int64_t dilation) {
  Integer spare = length - 1 - Integer(size - 1) * dilation;
  return spare < 0 ? 0 : static_cast<int64_t>(spare / stride) + 1;
}

std::string describe(IntsRef shape) {
  return llvm::formatv("({0:$[, ]})", llvm::iterator_range(shape));
}

Dense::Dense(Kind kind, IntsRef shape)
    : elementKind(kind), sizes(shape), elementCount(countOf(shape)) {
  checkFitsInMemory(elementCount * (kind == Kind::Real ? 8 : 16), "interpreting a tensor");
  // LLVM's tools make a failed `new` abort, so a refusal needs calloc.
  visit([&](auto *element) {
    storage.reset(std::calloc(std::max<int64_t>(elementCount, 1), sizeof *element), std::free);
  });
  if (!storage)
    throw Refusal("there is no memory to interpret a tensor of shape {0}", describe(shape));
}

Ints Dense::shapeWith(int64_t named, int64_t size) const {
  Ints shape = sizes;
  shape[axis(named)] = size;
  return shape;
}

Ints Dense::strides() const {
  Ints strides(rank(), 1);
  for (int64_t axis = rank() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * sizes[axis];
  return strides;
}

Dense Dense::reshape(IntsRef shape) const {
  if (countOf(shape) != count())
    throw Refusal("element counts must be equal: {0} and {1}", count(), countOf(shape));
  Dense result = *this;
  result.sizes.assign(shape);
  return result;
}

std::string describePlace(const Dense &x, int64_t offset) {
  Ints index;
  for (auto [size, stride] : llvm::zip_equal(x.shape(), x.strides()))
    index.push_back(offset / stride % size);
  return llvm::formatv("[{0:$[, ]}]", llvm::iterator_range(index));
}

/// The fewest digits that name the number, as an f32 if it is one.
static std::string describeReal(double value) {
  std::array<char, 32> text{};
  if (auto single = static_cast<float>(value); single == value)
    std::to_chars(text.begin(), text.end(), single);
  else
    std::to_chars(text.begin(), text.end(), value);
  return text.data();
}

std::string describeElement(const Dense &x, int64_t offset) {
  if (x.kind() == Kind::Real)
    return describeReal(x.data<double>()[offset]);
  if (x.kind() == Kind::Complex) {
    Complex value = x.data<Complex>()[offset];
    return "(" + describeReal(value.real()) + ", " + describeReal(value.imag()) + ")";
  }
  Integer value = x.data<Integer>()[offset];
  return value < 0 ? std::to_string(static_cast<int64_t>(value))
                   : std::to_string(static_cast<uint64_t>(value));
}

void forEachIndex(IntsRef shape, llvm::function_ref<void(IntsRef)> function) {
  Ints index(shape.size(), 0);
  for (int64_t left = countOf(shape); left > 0; --left) {
    function(index);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis])
        break;
      index[axis] = 0;
    }
  }
}

Dense pick(const Dense &x, IntsRef shape, llvm::function_ref<int64_t(IntsRef)> offsetOf) {
  Dense result(x.kind(), shape);
  result.visit([&]<typename T>(T *next) {
    forEachIndex(shape, [&](IntsRef index) {
      int64_t offset = offsetOf(index);
      *next++ = offset < 0 ? T() : x.data<T>()[offset];
    });
  });
  return result;
}

Dense strided(const Dense &x, IntsRef shape, IntsRef strides, int64_t first) {
  return pick(x, shape, [&](IntsRef index) {
    return std::inner_product(index.begin(), index.end(), strides.begin(), first);
  });
}

Dense broadcastTo(const Dense &x, IntsRef shape) {
  if (x.shape() == shape)
    return x;
  int64_t added = std::ssize(shape) - x.rank();
  if (added < 0)
    throw Refusal("shape {0} does not broadcast to {1}", describe(x.shape()), describe(shape));
  Ints strides = x.strides();
  for (auto [stride, from, to] : llvm::zip_equal(strides, x.shape(), shape.drop_front(added))) {
    if (from == 1)
      stride = 0;
    else if (from != to)
      throw Refusal("sizes do not broadcast: {0} and {1}", from, to);
  }
  strides.insert(strides.begin(), added, 0);
  return strided(x, shape, strides);
}

Dense transpose(const Dense &x, IntsRef permutation) {
  if (llvm::is_sorted(permutation))
    return x;
  Ints shape, strides, original = x.strides();
  for (int64_t axis : permutation) {
    shape.push_back(x.size(axis));
    strides.push_back(original[axis]);
  }
  return strided(x, shape, strides);
}

Dense swapAxes(const Dense &x, int64_t first, int64_t second) {
  Ints permutation = axesBetween(0, x.rank());
  std::swap(permutation[x.axis(first)], permutation[x.axis(second)]);
  return transpose(x, permutation);
}

Dense insertAxis(const Dense &x, int64_t axis) {
  Ints shape(x.shape());
  shape.insert(shape.begin() + (axis < 0 ? axis + x.rank() + 1 : axis), 1);
  return x.reshape(shape);
}

Dense dropAxes(const Dense &x, IntsRef axes) {
  for (int64_t axis : axes)
    sameSize(x.size(axis), 1);
  Ints shape;
  for (int64_t axis : allAxesBut(x, axes))
    shape.push_back(x.size(axis));
  return x.reshape(shape);
}

Dense slice(const Dense &x, int64_t axis, int64_t start, int64_t size, int64_t step) {
  if (size <= 0)
    return {x.kind(), x.shapeWith(axis, size)};
  for (Integer index : {Integer(start), start + Integer(size - 1) * step})
    if (index < 0 || index >= x.size(axis))
      throw Refusal("a slice's index must lie within its axis: {0} and {1}",
                    static_cast<int64_t>(index), x.size(axis));
  if (size == x.size(axis) && step == 1)
    return x;
  Ints strides = x.strides();
  int64_t first = start * strides[x.axis(axis)];
  strides[x.axis(axis)] *= size == 1 ? 0 : step;
  return strided(x, x.shapeWith(axis, size), strides, first);
}

Dense concat(llvm::ArrayRef<Dense> parts, int64_t axis) {
  const Dense &first = parts.front();
  int64_t length = 0;
  for (const Dense &part : parts) {
    for (int64_t other : allAxesBut(first, axis))
      sameSize(first.size(other), part.size(other));
    length = countOf(length + part.size(axis));
  }
  Dense result(first.kind(), first.shapeWith(axis, length));
  int64_t rows = result.count() == 0 ? 0 : countOf(first.shape().take_front(first.axis(axis)));
  result.visit([&]<typename T>(T *next) {
    for (int64_t row = 0; row < rows; ++row)
      for (const Dense &part : parts) {
        int64_t run = part.count() / rows;
        next = std::copy_n(part.data<T>() + row * run, run, next);
      }
  });
  return result;
}

Dense tile(const Dense &x, IntsRef repeats) {
  Ints shape, strides = x.strides();
  for (auto [size, times] : llvm::zip_equal(x.shape(), repeats))
    shape.push_back(countOf({times, size}));
  return pick(x, shape, [&](IntsRef index) {
    int64_t offset = 0;
    for (int64_t axis = 0; axis < x.rank(); ++axis)
      offset += index[axis] % x.size(axis) * strides[axis];
    return offset;
  });
}

Dense pad(Dense x, const Dense &padding, IntsRef low, IntsRef high) {
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    auto margin = [&](int64_t size) {
      return broadcastTo(promote(padding, x.kind()), x.shapeWith(axis, size));
    };
    if (low[axis] != 0 || high[axis] != 0)
      x = concat({margin(low[axis]), x, margin(high[axis])}, axis);
  }
  return x;
}

Dense gather(const Dense &x, const Dense &indices, int64_t axis) {
  IntsRef before = x.shape().take_front(x.axis(axis));
  IntsRef after = x.shape().drop_front(x.axis(axis) + 1);
  int64_t size = x.size(axis), run = countOf(after);
  Dense slices = pick(x, {countOf(before), indices.count(), run}, [&](IntsRef at) -> int64_t {
    Integer index = indices.data<Integer>()[at[1]];
    if (index < 0 || index >= size)
      return -1;
    return (at[0] * size + static_cast<int64_t>(index)) * run + at[2];
  });
  return slices.reshape(
      llvm::to_vector(llvm::concat<const int64_t>(before, indices.shape(), after)));
}

void setRow(const Dense &x, int64_t index, const Dense &row) {
  row.visit([&]<typename T>(T *elements) {
    std::copy_n(elements, row.count(), x.data<T>() + index * row.count());
  });
}

Dense iota(IntsRef shape, int64_t axis) {
  Dense result(Kind::Integer, shape);
  auto *next = result.data<Integer>();
  forEachIndex(shape, [&](IntsRef index) { *next++ = index[result.axis(axis)]; });
  return result;
}

Ints toInts(const Dense &x) {
  Ints values;
  for (Integer value : llvm::ArrayRef(x.data<Integer>(), x.count()))
    values.push_back(static_cast<int64_t>(std::clamp<Integer>(value, INT64_MIN, INT64_MAX)));
  return values;
}

Ints axesBetween(int64_t first, int64_t last) { return llvm::to_vector<6>(llvm::seq(first, last)); }

Ints allAxesBut(const Dense &x, IntsRef kept) {
  Ints axes = axesBetween(0, x.rank());
  for (int64_t axis : kept)
    llvm::erase(axes, x.axis(axis));
  return axes;
}

} // namespace gk::interpreter

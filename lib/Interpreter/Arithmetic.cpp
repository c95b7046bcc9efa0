// Arithmetic on the interpreter's tensors: exact on integers, and in double or wider on the rest.

#include "Dense.h"

#include <cmath>
#include <map>

namespace gk::interpreter {

Dense promote(const Dense &x, Kind kind) {
  assert(x.kind() <= kind && "only `convert` narrows");
  if (x.kind() == kind)
    return x;
  if (x.kind() == Kind::Real)
    return map([](double real) { return Complex(real); }, x);
  return promote(map<Integer>([](Integer value) { return static_cast<double>(value); }, x), kind);
}

/// Applies `function`, which takes two integers or two reals.
template <typename Function>
static Dense mapOrdered(Function function, const Dense &lhs, const Dense &rhs) {
  if (lhs.kind() == Kind::Integer && rhs.kind() == Kind::Integer)
    return map<Integer>(function, lhs, rhs);
  return map(function, lhs, rhs);
}

template <typename OnIntegers, typename OnOthers>
static Dense mapField(OnIntegers onIntegers, OnOthers onOthers, const Dense &lhs,
                      const Dense &rhs) {
  Kind kind = std::max(lhs.kind(), rhs.kind());
  if (kind == Kind::Integer)
    return map<Integer>(onIntegers, lhs, rhs);
  return kind == Kind::Real ? map(onOthers, lhs, rhs) : map<Complex>(onOthers, lhs, rhs);
}

Dense operator+(const Dense &lhs, const Dense &rhs) { return mapField(add, std::plus(), lhs, rhs); }

Dense operator-(const Dense &lhs, const Dense &rhs) { return lhs + -rhs; }

Dense operator*(const Dense &lhs, const Dense &rhs) {
  return mapField(multiply, std::multiplies(), lhs, rhs);
}

static Integer divideIntegers(Integer a, Integer b) { return b == 0 ? 0 : a / b; }

template <typename T>
static T divide(T a, T b) {
  // As NumPy has it. C would give 0 if either part were infinite.
  if constexpr (std::is_same_v<T, Complex>)
    if (!std::isfinite(b.real()) && !std::isfinite(b.imag()))
      return {NAN, NAN};
  return a / b;
}

Dense operator/(const Dense &lhs, const Dense &rhs) {
  return mapField(divideIntegers, [](auto a, auto b) { return divide(a, b); }, lhs, rhs);
}

Dense operator-(const Dense &x) {
  if (x.kind() == Kind::Integer)
    return x * -1;
  return x.kind() == Kind::Real ? map(std::negate(), x) : map<Complex>(std::negate(), x);
}

Dense compare(Comparison predicate, const Dense &lhs, const Dense &rhs) {
  auto holds = [&](auto a, auto b) {
    switch (predicate) {
    case Comparison::Eq:
      return a == b;
    case Comparison::Ne:
      return a != b;
    case Comparison::Lt:
      return a < b;
    case Comparison::Le:
      return a <= b;
    case Comparison::Gt:
      return a > b;
    case Comparison::Ge:
      return a >= b;
    }
    llvm_unreachable("every predicate is listed");
  };
  return mapOrdered(holds, lhs, rhs);
}

Dense select(const Dense &condition, const Dense &onTrue, const Dense &onFalse) {
  auto choose = []<typename T>(T holds, T a, T b) { return holds != T() ? a : b; };
  Dense result;
  (onTrue.kind() > onFalse.kind() ? onTrue : onFalse).visit([&]<typename T>(T *) {
    result = map<T>(choose, condition, onTrue, onFalse);
  });
  return result;
}

static Integer combineTwo(Combiner combiner, Integer a, Integer b) {
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return combiner == Combiner::Sum ? add(a, b) : multiply(a, b);
  return combiner == Combiner::Max ? std::max(a, b) : std::min(a, b);
}

template <std::floating_point Real>
static Real combineTwo(Combiner combiner, Real a, Real b) {
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return combiner == Combiner::Sum ? a + b : a * b;
  if (std::isnan(a) || std::isnan(b))
    return NAN;
  return combiner == Combiner::Max ? std::max(a, b) : std::min(a, b);
}

Dense combine(Combiner combiner, const Dense &lhs, const Dense &rhs) {
  return mapOrdered([&](auto a, auto b) { return combineTwo(combiner, a, b); }, lhs, rhs);
}

Dense max(const Dense &lhs, const Dense &rhs) { return combine(Combiner::Max, lhs, rhs); }
Dense min(const Dense &lhs, const Dense &rhs) { return combine(Combiner::Min, lhs, rhs); }

Dense sqrt(const Dense &x) {
  return map([](double value) { return std::sqrt(value); }, x);
}

Dense exp(const Dense &x) {
  return map([](double value) { return std::exp(value); }, x);
}

Dense log(const Dense &x) {
  return map([](double value) { return std::log(value); }, x);
}

/// What a running total of `T` is kept in.
template <typename T>
using Total = std::conditional_t<std::is_same_v<T, double>, long double, T>;

/// Calls `function` with a pointer to the elements, which are not complex.
template <typename Function>
static void visitOrdered(const Dense &x, Function function) {
  assert(x.kind() != Kind::Complex);
  if (x.kind() == Kind::Integer)
    function(x.data<Integer>());
  else
    function(x.data<double>());
}

template <typename T>
static Total<T> identityOf(Combiner combiner) {
  if (combiner == Combiner::Sum || combiner == Combiner::Product)
    return combiner == Combiner::Sum ? 0 : 1;
  Total<T> highest = Integer(1) << 64;
  if constexpr (std::is_same_v<T, double>)
    highest = INFINITY;
  return combiner == Combiner::Max ? -highest : highest;
}

Dense reduce(Combiner combiner, const Dense &x, IntsRef axes) {
  Ints shape(x.shape()), order = allAxesBut(x, axes);
  int64_t length = 1;
  for (int64_t axis : allAxesBut(x, order)) {
    order.push_back(axis);
    length *= std::exchange(shape[axis], 1);
  }
  Dense rows = transpose(x, order), result(x.kind(), shape);
  visitOrdered(rows, [&]<typename T>(T *next) {
    for (int64_t row = 0; row < result.count(); ++row) {
      Total<T> total = identityOf<T>(combiner);
      for (int64_t i = 0; i < length; ++i)
        total = combineTwo(combiner, total, Total<T>(*next++));
      result.data<T>()[row] = static_cast<T>(total);
    }
  });
  return result;
}

Dense sum(const Dense &x, IntsRef axes) { return reduce(Combiner::Sum, x, axes); }

Dense mean(const Dense &x, IntsRef axes) { return sum(x, axes) / countAlong(x, axes); }

int64_t countAlong(const Dense &x, IntsRef axes) {
  return countOf(llvm::map_to_vector(axes, [&](int64_t axis) { return x.size(axis); }));
}

Dense scan(Combiner combiner, const Dense &x, int64_t axis) {
  Dense rows = swapAxes(x, axis, -1), result(x.kind(), rows.shape());
  int64_t length = rows.size(-1);
  visitOrdered(rows, [&]<typename T>(T *elements) {
    Total<T> total = 0;
    for (int64_t i = 0; i < rows.count(); ++i) {
      total = i % length == 0 ? elements[i] : combineTwo(combiner, total, Total<T>(elements[i]));
      result.data<T>()[i] = static_cast<T>(total);
    }
  });
  return swapAxes(result, axis, -1);
}

Dense scatter(std::optional<Combiner> combiner, const Dense &x, IntsRef rows,
              const Dense &updates) {
  std::map<int64_t, Ints> updatesOfRows;
  for (auto [number, row] : llvm::enumerate(rows))
    if (row >= 0 && row < x.size(0))
      updatesOfRows[row].push_back(static_cast<int64_t>(number));

  Dense result = concat(x, 0); // A copy, since it is written to.
  for (const auto &[row, numbers] : updatesOfRows) {
    if (!combiner) {
      setRow(result, row, slice(updates, 0, numbers.back(), 1));
      continue;
    }
    Dense places(Kind::Integer, std::ssize(numbers));
    llvm::copy(numbers, places.data<Integer>());
    // Unlike a reduction, a scan keeps the sign of a sum of negative zeros.
    Dense totals = scan(*combiner, concat({slice(x, 0, row, 1), gather(updates, places, 0)}, 0), 0);
    setRow(result, row, slice(totals, 0, std::ssize(numbers), 1));
  }
  return result;
}

Dense matmul(const Dense &lhs, const Dense &rhs) {
  int64_t m = lhs.size(-2), k = sameSize(lhs.size(-1), rhs.size(-2)), n = rhs.size(-1);
  Ints batch = broadcastShape(lhs.shape().drop_back(2), rhs.shape().drop_back(2));
  auto batchOf = [&](int64_t rows, int64_t columns) {
    Ints shape = batch;
    shape.append({rows, columns});
    return shape;
  };
  Kind kind = std::max(lhs.kind(), rhs.kind());
  Dense rows = broadcastTo(promote(lhs, kind), batchOf(m, k));
  Dense columns = broadcastTo(swapAxes(promote(rhs, kind), -1, -2), batchOf(n, k));
  Dense result(kind, batchOf(m, n));
  visitOrdered(result, [&]<typename T>(T *next) {
    forEachIndex({countOf(batch), m, n}, [&](IntsRef at) {
      const T *row = rows.data<T>() + (at[0] * m + at[1]) * k;
      const T *column = columns.data<T>() + (at[0] * n + at[2]) * k;
      Total<T> total = 0;
      for (int64_t i = 0; i < k; ++i)
        total = combineTwo(Combiner::Sum, total,
                           combineTwo(Combiner::Product, Total<T>(row[i]), Total<T>(column[i])));
      *next++ = static_cast<T>(total);
    });
  });
  return result;
}

Dense convolve(const Dense &x, const Dense &filter, IntsRef steps, IntsRef gaps, int64_t groups) {
  int64_t outputs = filter.size(0), channels = filter.size(1);
  sameSize(x.size(1), countOf({groups, channels}));
  if (outputs % groups != 0)
    throw Refusal("the groups must divide the output channels: {0} and {1}", groups, outputs);

  IntsRef window = filter.shape().drop_front(2);
  Ints shape{x.size(0), outputs}, strides = x.strides(), taps;
  for (auto [axis, size] : llvm::enumerate(x.shape().drop_front(2)))
    shape.push_back(countWindows(size, window[axis], steps[axis], gaps[axis]));
  Dense y(x.kind(), shape);
  // Where each weight of a filter meets x, from the corner of the window.
  if (y.count() > 0)
    forEachIndex(filter.shape().drop_front(), [&](IntsRef tap) {
      int64_t &offset = taps.emplace_back(tap[0] * strides[1]);
      for (size_t axis = 0; axis < window.size(); ++axis)
        offset += tap[axis + 1] * gaps[axis] * strides[axis + 2];
    });

  visitOrdered(y, [&]<typename T>(T *next) {
    forEachIndex(shape, [&](IntsRef at) {
      int64_t corner = at[0] * strides[0] + at[1] / (outputs / groups) * channels * strides[1];
      for (size_t axis = 0; axis < window.size(); ++axis)
        corner += at[axis + 2] * steps[axis] * strides[axis + 2];
      const T *image = x.data<T>() + corner, *weight = filter.data<T>() + at[1] * std::ssize(taps);
      Total<T> total = 0;
      for (int64_t tap : taps)
        total =
            combineTwo(Combiner::Sum, total,
                       combineTwo(Combiner::Product, Total<T>(image[tap]), Total<T>(*weight++)));
      *next++ = static_cast<T>(total);
    });
  });
  return y;
}

} // namespace gk::interpreter

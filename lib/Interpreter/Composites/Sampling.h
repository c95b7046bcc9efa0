// Interpolation at one place.

#ifndef GK_LIB_INTERPRETER_COMPOSITES_SAMPLING_H
#define GK_LIB_INTERPRETER_COMPOSITES_SAMPLING_H

#include "Formulas.h"

namespace gk::interpreter {

struct Tap {
  int64_t index;
  double weight;
};
using AxisTaps = std::vector<Tap>;

/// The weight of an element at a distance: linear, or cubic with Keys' parameter `a`.
inline double getTapWeight(double distance, std::optional<double> a = {}) {
  double d = std::abs(distance);
  if (d == 1 || d >= (a ? 2 : 1))
    return 0;
  if (!a)
    return 1 - d;
  return d < 1 ? ((*a + 2) * d - (*a + 3)) * d * d + 1 : *a * (((d - 5) * d + 8) * d - 4);
}

inline double realAt(const Dense &x, IntsRef index) {
  int64_t offset = offsetIn(x.shape(), index);
  return offset < 0 ? 0 : x.data<double>()[offset];
}

inline Dense tabulateReals(IntsRef shape, llvm::function_ref<double(IntsRef index)> function) {
  Dense result(Kind::Real, shape);
  double *next = result.data<double>();
  forEachIndex(shape, [&](IntsRef index) { *next++ = function(index); });
  return result;
}

/// Gives `use` each weighted element of `x[first..., taps...]`, with one tap for each later axis.
/// An element outside `x`, or of weight 0, gives 0.
inline void forEachTerm(const Dense &x, IntsRef first, llvm::ArrayRef<AxisTaps> taps,
                        llvm::function_ref<void(double term)> use) {
  Ints counts = llvm::map_to_vector<6>(taps, [](auto &list) -> int64_t { return list.size(); });
  forEachIndex(counts, [&](IntsRef choice) {
    Ints index(first);
    double weight = 1;
    for (auto [list, chosen] : llvm::zip_equal(taps, choice)) {
      index.push_back(list[chosen].index);
      weight *= list[chosen].weight;
    }
    use(weight == 0 ? 0 : weight * realAt(x, index));
  });
}

inline double addTerms(const Dense &x, IntsRef first, llvm::ArrayRef<AxisTaps> taps) {
  double total = 0;
  forEachTerm(x, first, taps, [&](double term) { total += term; });
  return total;
}

/// The taps around a place, which may lie anywhere.
inline AxisTaps getTapsAround(double place, std::optional<double> a = {}) {
  if (std::isnan(place))
    return {{0, place}};
  place = std::clamp(place, -0x1p50, 0x1p50);
  AxisTaps taps;
  for (int64_t step : {-1, 0, 1, 2}) {
    double index = std::floor(place) + static_cast<double>(step);
    taps.push_back({static_cast<int64_t>(index), getTapWeight(index - place, a)});
  }
  return taps;
}

} // namespace gk::interpreter

#endif // GK_LIB_INTERPRETER_COMPOSITES_SAMPLING_H

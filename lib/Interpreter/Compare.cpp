// Compares a result with its reference.

#include "Interpreter/Compare.h"

#include "Elements.h"

#include <cmath>

using namespace gk;
using namespace gk::interpreter;

static bool matches(Integer actual, Integer expected, Tolerance) { return actual == expected; }

static bool matches(double actual, double expected, Tolerance tolerance) {
  if (!std::isfinite(actual) || !std::isfinite(expected))
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::abs(actual - expected) <=
         tolerance.absolute + tolerance.relative * std::abs(expected);
}

/// A part may be off by a fraction of the whole number's magnitude.
static bool matches(Complex actual, Complex expected, Tolerance tolerance) {
  auto isFinite = [](Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); };
  if (!isFinite(expected))
    return !isFinite(actual);
  if (std::isfinite(std::abs(expected)))
    tolerance = {0, tolerance.absolute + tolerance.relative * std::abs(expected)};
  return matches(actual.real(), expected.real(), tolerance) &&
         matches(actual.imag(), expected.imag(), tolerance);
}

static std::optional<std::string> compareValues(const Dense &actual, const Dense &expected,
                                                Tolerance tolerance) {
  int64_t first = 0, count = 0;
  actual.visit([&]<typename T>(T *elements) {
    for (int64_t i = 0; i < actual.count(); ++i) {
      if (!tolerance.absolutes.empty())
        tolerance.absolute = tolerance.absolutes[i];
      if (!matches(elements[i], expected.data<T>()[i], tolerance) && count++ == 0)
        first = i;
    }
  });
  if (count == 0)
    return std::nullopt;
  return llvm::formatv("element {0} is {1}, but should be {2} ({3} of {4} elements differ)",
                       describePlace(actual, first), describeElement(actual, first),
                       describeElement(expected, first), count, actual.count());
}

std::optional<std::string> gk::findMismatch(const Array &actual, const Array &expected,
                                            Tolerance tolerance) {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape())
    return llvm::formatv("the type is {0}, but should be {1}",
                         spell(actual.dtype(), actual.shape()),
                         spell(expected.dtype(), expected.shape()));
  try {
    return compareValues(load(actual), load(expected), tolerance);
  } catch (const Refusal &refusal) {
    return refusal.what();
  }
}

std::vector<double> gk::getMagnitudes(const Array &array, const Array *origin) {
  Dense values = load(array), origins = origin ? load(*origin) : values;
  std::vector<double> magnitudes;
  values.visit([&]<typename T>(T *elements) {
    if constexpr (!std::is_same_v<std::remove_const_t<T>, Integer>)
      for (int64_t i = 0; i < values.count(); ++i)
        magnitudes.push_back(std::abs(origin ? elements[i] - origins.data<T>()[i] : elements[i]));
  });
  return magnitudes;
}

std::vector<double> gk::getNumbers(const Array &array) {
  Dense values = load(array);
  std::vector<double> numbers;
  values.visit([&]<typename T>(T *elements) {
    for (T element : std::span(elements, values.count()))
      if constexpr (std::is_same_v<std::remove_const_t<T>, Complex>)
        numbers.insert(numbers.end(), {element.real(), element.imag()});
      else
        numbers.push_back(static_cast<double>(element));
  });
  return numbers;
}

// Holds each float function to the bound in docs/numerics.md, against libm in a wider type.

#include "Elementwise.h"

#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>

namespace gk::test {
namespace {

template <typename T>
using Limits = std::numeric_limits<T>;
template <typename T>
using Wider = std::conditional_t<sizeof(T) == 4, double, long double>;
template <typename T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
template <typename T>
const char *const typeName = sizeof(T) == 4 ? "f32" : "f64";

/// A NaN, an infinity or a zero that does not match counts as infinitely far.
template <typename T>
double ulpError(T got, Wider<T> exact) {
  auto rounded = static_cast<T>(exact);
  if (std::isnan(exact) || std::isnan(got))
    return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
  if (std::signbit(got) != std::signbit(exact))
    return INFINITY;
  if (std::isinf(rounded) || std::isinf(got) || exact == 0)
    return got == rounded ? 0 : INFINITY;
  int exponent = std::max(std::ilogb(exact), Limits<T>::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(got - exact), Limits<T>::digits - 1 - exponent));
}

template <typename T>
std::vector<T> specialValues() {
  std::vector<T> values;
  for (T x : std::initializer_list<T>{0, Limits<T>::denorm_min(), Limits<T>::min(), 0.5, 0.75, 1,
                                      1.5, 2, 3, 4, 5, 1e4, 1e10, Limits<T>::max(),
                                      Limits<T>::infinity(), Limits<T>::quiet_NaN()})
    values.insert(values.end(), {x, -x, std::nextafter(x, T{0}), -std::nextafter(x, T{0})});
  return values;
}

/// Special values, random bits, and numbers of each size at which a function changes its ways.
template <typename T>
std::vector<T> sampleValues(unsigned seed = 0) {
  const char *setting = std::getenv("GK_MATH_SAMPLES");
  size_t count = setting ? std::stoul(setting) : sizeof(T) == 4 ? 100000 : 30000;
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<T> values = specialValues<T>();
  // The f64 that lies closest to a multiple of pi/2.
  values.push_back(static_cast<T>(std::ldexp(6381956970095103.0, sizeof(T) == 8 ? 797 : 0)));
  while (values.size() < count) {
    values.push_back(std::bit_cast<T>(static_cast<Bits<T>>(random())));
    values.push_back(static_cast<T>(std::round(unit(random) * 1e6) * std::numbers::pi / 2));
    for (double range : {0.1, 0.5, 1.0, 2.0, 5.0, 11.0, 30.0, sizeof(T) == 4 ? 110.0 : 750.0})
      values.push_back(static_cast<T>(unit(random) * range));
  }
  return values;
}

class Math : public OnEachCpu {
protected:
  template <typename T, typename Reference>
  void expectWithin(double bound, const ElementwiseOp &op, Reference reference,
                    const std::vector<T> &x, const std::vector<T> &y = {}) {
    std::vector<T> got = run<T>(op, x, y);
    double worst = 0;
    size_t at = 0;
    for (size_t i = 0; i < x.size(); ++i) {
      double error = ulpError(got[i], reference(Wider<T>{x[i]}, Wider<T>{y.empty() ? 0 : y[i]}));
      if (error > worst)
        std::tie(worst, at) = std::pair(error, i);
    }
    RecordProperty(op.name + op.constant + "." + op.operandType, std::to_string(worst));
    EXPECT_LE(worst, bound) << op.name << " " << op.constant << " on " << op.operandType << " of "
                            << testing::PrintToString(x[at]) << ", " << (y.empty() ? 0 : y[at])
                            << " gave " << testing::PrintToString(got[at]);
  }

  template <typename Reference>
  void expectUnary(const char *name, double bound, Reference reference) {
    auto ofFirst = [&](auto x, auto) { return reference(x); };
    expectWithin(bound, {name, "f32"}, ofFirst, sampleValues<float>());
    if (Limits<long double>::digits > Limits<double>::digits)
      expectWithin(bound, {name, "f64"}, ofFirst, sampleValues<double>());
  }

  /// Every pair of special values, and then random pairs.
  template <typename T>
  static std::pair<std::vector<T>, std::vector<T>> samplePairs() {
    std::vector<T> x = sampleValues<T>(1), y = sampleValues<T>(2);
    std::ranges::shuffle(y, std::mt19937(y.size()));
    for (T a : specialValues<T>())
      for (T b : specialValues<T>()) {
        x.push_back(a);
        y.push_back(b);
      }
    return {x, y};
  }

  template <typename T>
  void expectPowers() {
    auto power = [](auto x, auto y) { return std::pow(x, y); };
    auto [x, y] = samplePairs<T>();
    // Exponents that take the result over its whole range magnify the logarithm's error most.
    for (size_t i = 0; i < x.size() / 2; ++i)
      y[i] = std::fmod(y[i], T{1}) * std::log(Limits<T>::max()) / std::log(std::abs(x[i]));
    expectWithin(3, {"gk.pow", typeName<T>}, power, x, y);
    for (double exponent : {0.0, 1.0, 2.0, 3.0, 4.0, 5.0, -1.0, -2.0, 0.5, -0.5})
      expectWithin(
          3, {"gk.pow", typeName<T>, typeName<T>, std::to_string(exponent)},
          [&](auto base, auto) { return std::pow(base, exponent); }, x);
  }

  template <typename T>
  void expectExactBinaries() {
    auto [x, y] = samplePairs<T>();
    expectWithin(0, {"gk.rem", typeName<T>}, [](auto a, auto b) { return std::fmod(a, b); }, x, y);
    std::vector<T> larger = run<T>({"gk.max", typeName<T>}, x, y);
    std::vector<T> smaller = run<T>({"gk.min", typeName<T>}, x, y);
    std::vector<T> clipped = run<T>({"gk.max", typeName<T>, typeName<T>, "1.0"}, x);
    auto same = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    for (size_t i = 0; i < x.size(); ++i) {
      bool hasNan = std::isunordered(x[i], y[i]);
      ASSERT_TRUE(same(larger[i], hasNan ? NAN : std::max(x[i], y[i]))) << x[i] << ", " << y[i];
      ASSERT_TRUE(same(smaller[i], hasNan ? NAN : std::min(x[i], y[i]))) << x[i] << ", " << y[i];
      ASSERT_TRUE(same(clipped[i], x[i] < 1 ? 1 : x[i])) << x[i];
    }
  }
};

TEST_P(Math, Exponentials) {
  expectUnary("gk.exp", 2.5, [](auto x) { return std::exp(x); });
  expectUnary("gk.expm1", 2.5, [](auto x) { return std::expm1(x); });
  expectUnary("gk.tanh", 3, [](auto x) { return std::tanh(x); });
}

TEST_P(Math, ErrorFunctions) {
  expectUnary("gk.erf", 3, [](auto x) { return std::erf(x); });
  expectUnary("gk.erfc", 4, [](auto x) { return std::erfc(x); });
}

TEST_P(Math, Logarithms) {
  expectUnary("gk.log", 3, [](auto x) { return std::log(x); });
  expectUnary("gk.log1p", 3, [](auto x) { return std::log1p(x); });
}

TEST_P(Math, Trigonometry) {
  expectUnary("gk.sin", 3, [](auto x) { return std::sin(x); });
  expectUnary("gk.cos", 3, [](auto x) { return std::cos(x); });
  expectUnary("gk.atan", 3, [](auto x) { return std::atan(x); });
}

TEST_P(Math, RootsAndRoundings) {
  expectUnary("gk.sqrt", 0.5, [](auto x) { return std::sqrt(x); });
  expectUnary("gk.rsqrt", 1.5, [](auto x) { return 1 / std::sqrt(x); });
  expectUnary("gk.floor", 0, [](auto x) { return std::floor(x); });
  expectUnary("gk.ceil", 0, [](auto x) { return std::ceil(x); });
  expectUnary("gk.round", 0, [](auto x) { return std::nearbyint(x); });
}

TEST_P(Math, Powers) {
  expectPowers<float>();
  if (Limits<long double>::digits > Limits<double>::digits)
    expectPowers<double>();
}

TEST_P(Math, RemainderMaxAndMin) {
  expectExactBinaries<float>();
  expectExactBinaries<double>();
}

INSTANTIATE_TEST_SUITE_P(Cpu, Math, cpus());

} // namespace
} // namespace gk::test

// Makes up and reads the elements of arrays.

#include "Common/Values.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <complex>
#include <random>

using llvm::APFloat;

namespace gk::tool {
namespace {

template <const llvm::fltSemantics &(*Semantics)()>
struct Half {
  explicit Half(double value) {
    APFloat number(value);
    bool isInexact = false;
    number.convert(Semantics(), APFloat::rmNearestTiesToEven, &isInexact);
    bits = number.bitcastToAPInt().getZExtValue();
  }
  explicit operator double() const {
    return APFloat(Semantics(), llvm::APInt(16, bits)).convertToDouble();
  }

  uint16_t bits;
};

template <typename T>
constexpr bool isComplex = requires(T value) { value.imag(); };

/// Calls `function` with the span of elements.
template <typename SomeArray, typename Function>
auto visit(SomeArray &array, Function function) {
  switch (array.dtype()) {
  case DType::Bool:
  case DType::U8:
    return function(array.template elements<uint8_t>());
  case DType::U16:
    return function(array.template elements<uint16_t>());
  case DType::U32:
    return function(array.template elements<uint32_t>());
  case DType::U64:
    return function(array.template elements<uint64_t>());
  case DType::I8:
    return function(array.template elements<int8_t>());
  case DType::I16:
    return function(array.template elements<int16_t>());
  case DType::I32:
    return function(array.template elements<int32_t>());
  case DType::I64:
    return function(array.template elements<int64_t>());
  case DType::F16:
    return function(array.template elements<Half<APFloat::IEEEhalf>>());
  case DType::BF16:
    return function(array.template elements<Half<APFloat::BFloat>>());
  case DType::F32:
    return function(array.template elements<float>());
  case DType::F64:
    return function(array.template elements<double>());
  case DType::C64:
    return function(array.template elements<std::complex<float>>());
  case DType::C128:
    return function(array.template elements<std::complex<double>>());
  }
  llvm_unreachable("unknown element type");
}

} // namespace

void fillRandomly(Array &array, uint64_t seed, uint64_t integerCount, uint64_t lowestInteger) {
  // The standard fixes this generator's output, but not that of its distributions.
  std::mt19937_64 bits(seed);
  auto real = [&] { return static_cast<double>(bits() >> 11) * 0x1p-51 - 2; };
  visit(array, [&]<typename T>(std::span<T> elements) {
    if constexpr (std::is_integral_v<T>) {
      for (T &element : elements)
        element = static_cast<T>(
            array.dtype() == DType::Bool ? bits() % 2 : lowestInteger + bits() % integerCount);
    } else if constexpr (isComplex<T>) {
      for (T &element : elements)
        element = T(std::complex<double>{real(), real()});
    } else if constexpr (std::is_floating_point_v<T>) {
      for (T &element : elements)
        element = static_cast<T>(real());
    } else {
      // Converting is slow, and few such values exist.
      std::vector<T> pool;
      while (pool.size() < std::min<size_t>(elements.size(), 1 << 14))
        pool.emplace_back(real());
      for (auto [index, element] : llvm::enumerate(elements))
        element = pool[index < pool.size() ? index : bits() % pool.size()];
    }
  });
}

void makePositive(Array &array) {
  // The sign is the top bit of the last byte.
  int64_t width = getByteWidth(array.dtype());
  for (int64_t end = width; isRealFloat(array.dtype()) && end <= array.bytes(); end += width)
    array.elements<uint8_t>()[end - 1] &= 0x7F;
}

static std::string describe(double value) {
  return llvm::formatv("{0}", llvm::format("%g", value));
}

std::string describeFirstValues(const Array &array) {
  constexpr int64_t shown = 8;
  std::vector<std::string> texts;
  visit(array, [&]<typename T>(std::span<const T> elements) {
    for (T value : elements.first(std::min(shown, array.count()))) {
      if constexpr (std::is_integral_v<T>)
        texts.push_back(std::to_string(value));
      else if constexpr (isComplex<T>)
        texts.push_back("(" + describe(value.real()) + ", " + describe(value.imag()) + ")");
      else
        texts.push_back(describe(static_cast<double>(value)));
    }
  });
  return "[" + llvm::join(texts, ", ") + (array.count() > shown ? ", ...]" : "]");
}

} // namespace gk::tool

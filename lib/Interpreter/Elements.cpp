// Element types: rounding to them, and reading and writing them in memory.

#include "Elements.h"

#include "mlir/IR/DialectResourceBlobManager.h"

#include <cmath>
#include <cstring>

using namespace mlir;

namespace gk::interpreter {

IntegerRange::IntegerRange(Type type)
    : width(type.isIndex() ? 64 : type.getIntOrFloatBitWidth()),
      lowest(type.isUnsignedInteger() || width == 1 ? 0 : -(Integer(1) << (width - 1))),
      highest(lowest + (Integer(1) << width) - 1) {}

static Dense convertToInteger(const Dense &x, IntegerRange range) {
  auto wrap = [&](Integer value) {
    return (add(value, -range.lowest) & (range.highest - range.lowest)) + range.lowest;
  };
  auto saturate = [&](double value) -> Integer {
    if (std::isnan(value))
      return 0;
    auto whole = static_cast<Integer>(std::clamp(value, -0x1p65, 0x1p65));
    return std::clamp(whole, range.lowest, range.highest);
  };
  return x.kind() == Kind::Integer ? map<Integer>(wrap, x) : map(saturate, x);
}

/// Rounds to a format of `precision` bits, whose normal numbers have exponents in [1 - top, top].
static double roundToFormat(double value, int precision, int top) {
  if (value == 0 || !std::isfinite(value))
    return value;
  double step = std::ldexp(1.0, std::max(std::ilogb(value), 1 - top) - precision + 1);
  double rounded = std::nearbyint(value / step) * step;
  return std::abs(rounded) < std::ldexp(2.0, top) ? rounded : std::copysign(INFINITY, value);
}

/// Rounds to odd, after which rounding to a narrower float is as good as rounding once.
static double keepStickyBit(Integer value) {
  constexpr Integer exact = Integer(1) << 53, dropped = (Integer(1) << 12) - 1;
  if ((value >= exact || value <= -exact) && (value & dropped) != 0)
    value = (value & ~dropped) | (dropped + 1);
  return static_cast<double>(value);
}

static Dense convertToFloat(const Dense &x, Type type) {
  if (type.isF64())
    return promote(x, Kind::Real);
  Dense real = x.kind() == Kind::Integer ? map<Integer>(keepStickyBit, x) : x;
  if (type.isF32())
    return map([](double value) -> double { return static_cast<float>(value); }, real);
  int precision = type.isF16() ? 11 : 8, top = type.isF16() ? 15 : 127;
  return map([&](double value) { return roundToFormat(value, precision, top); }, real);
}

Dense convert(const Dense &x, Type element) {
  if (auto complex = dyn_cast<ComplexType>(element)) {
    Type part = complex.getElementType();
    if (x.kind() != Kind::Complex)
      return promote(convert(x, part), Kind::Complex);
    Dense imaginary = map<Complex>([](Complex value) { return value.imag(); }, x);
    return map([](double a, double b) { return Complex(a, b); }, convert(x, part),
               convert(imaginary, part));
  }
  if (x.kind() == Kind::Complex && element.isInteger(1))
    return map<Complex>([](Complex value) { return value != 0.0; }, x);
  if (x.kind() == Kind::Complex)
    return convert(map<Complex>([](Complex value) { return value.real(); }, x), element);
  if (element.isInteger(1))
    return compare(Comparison::Ne, x, 0);
  return element.isIntOrIndex() ? convertToInteger(x, IntegerRange(element))
                                : convertToFloat(x, element);
}

Dense reduce(Combiner combiner, const Dense &x, IntsRef axes, Type element) {
  Dense total = reduce(combiner, x, axes);
  if (total.kind() != Kind::Integer || combiner == Combiner::Sum || combiner == Combiner::Product)
    return total;
  IntegerRange range(element);
  return map<Integer>([&](Integer n) { return std::clamp(n, range.lowest, range.highest); }, total);
}

namespace {

/// An f16 or a bf16 as it lies in memory.
template <const llvm::fltSemantics &(*Semantics)()>
struct Half {
  Half() = default;
  explicit Half(double value) {
    APFloat number(value);
    bool losesInfo = false;
    number.convert(Semantics(), APFloat::rmNearestTiesToEven, &losesInfo);
    bits = number.bitcastToAPInt().getZExtValue();
  }
  explicit operator double() const {
    return APFloat(Semantics(), APInt(16, bits)).convertToDouble();
  }

  uint16_t bits;
};

} // namespace

DType toDType(Type element) {
  using enum DType;
  if (auto complex = dyn_cast<ComplexType>(element))
    return complex.getElementType().isF32() ? C64 : C128;
  if (element.isInteger(1))
    return Bool;
  if (element.isBF16())
    return BF16;
  unsigned step = llvm::Log2_32(element.getIntOrFloatBitWidth() / 8);
  if (element.isFloat())
    return std::array{F16, F32, F64}[step - 1];
  return (element.isUnsignedInteger() ? std::array{U8, U16, U32, U64}
                                      : std::array{I8, I16, I32, I64})[step];
}

/// Calls `function` with an element as it lies in memory, and one as a `Dense` holds it.
template <typename Function>
static void withLayout(DType type, Function function) {
  switch (type) {
  case DType::I8: // NOLINT(bugprone-branch-clone): the types differ.
    return function(int8_t(), Integer());
  case DType::I16:
    return function(int16_t(), Integer());
  case DType::I32:
    return function(int32_t(), Integer());
  case DType::I64:
    return function(int64_t(), Integer());
  case DType::Bool:
  case DType::U8:
    return function(uint8_t(), Integer());
  case DType::U16:
    return function(uint16_t(), Integer());
  case DType::U32:
    return function(uint32_t(), Integer());
  case DType::U64:
    return function(uint64_t(), Integer());
  case DType::F16:
    return function(Half<APFloat::IEEEhalf>(), 0.0);
  case DType::BF16:
    return function(Half<APFloat::BFloat>(), 0.0);
  case DType::F32:
    return function(0.0F, 0.0);
  case DType::F64:
    return function(0.0, 0.0);
  case DType::C64:
    return function(std::complex<float>(), Complex());
  case DType::C128:
    return function(Complex(), Complex());
  }
}

static Dense load(const void *bytes, DType type, IntsRef shape) {
  Dense result;
  withLayout(type, [&]<typename Stored, typename Held>(Stored stored, Held) {
    result = Dense(kindOf<Held>, shape);
    for (int64_t i = 0; i < result.count(); ++i) {
      std::memcpy(static_cast<void *>(&stored),
                  static_cast<const char *>(bytes) + i * sizeof stored, sizeof stored);
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 keeps its sign.
      result.data<Held>()[i] = static_cast<Held>(stored);
    }
  });
  return type == DType::Bool ? compare(Comparison::Ne, result, 0) : result;
}

Dense load(const Array &array) { return load(array.data(), array.dtype(), array.shape()); }

Array store(const Dense &x, Type element) {
  Array array(toDType(element), x.shape());
  withLayout(array.dtype(), [&]<typename Stored, typename Held>(Stored, Held) {
    auto *elements = static_cast<Stored *>(array.data());
    for (int64_t i = 0; i < x.count(); ++i)
      elements[i] = static_cast<Stored>(x.data<Held>()[i]);
  });
  return array;
}

static Dense loadResource(DenseResourceElementsAttr resource) {
  Type element = resource.getElementType();
  AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  int64_t found = blob ? std::ssize(blob->getData()) : 0;
  int64_t needed = resource.getNumElements() * getElementBytes(element);
  if (found != needed)
    throw Refusal("the resource holds {0} bytes, but its type needs {1}", found, needed);
  return load(blob ? blob->getData().data() : nullptr, toDType(element),
              resource.getType().getShape());
}

Dense load(ElementsAttr attribute) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    return loadResource(resource);
  auto dense = cast<DenseElementsAttr>(attribute);
  IntsRef shape = dense.getType().getShape();
  IntsRef stored = dense.isSplat() ? IntsRef() : shape;
  if (!dense.getElementType().isInteger(1))
    return broadcastTo(load(dense.getRawData().data(), toDType(dense.getElementType()), stored),
                       shape);
  // MLIR packs these into bits.
  Dense bits(Kind::Integer, shape);
  llvm::copy(dense.getValues<bool>(), bits.data<Integer>());
  return bits;
}

} // namespace gk::interpreter

// Checks casts against APFloat, and integer ops against APInt, bit for bit.

#include "Elementwise.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstring>
#include <random>

using llvm::APFloat;
using llvm::APInt;
using llvm::APSInt;

namespace gk::test {
namespace {

using Words = std::vector<uint64_t>;

struct Element {
  const char *name;
  unsigned width;
  const llvm::fltSemantics *semantics = nullptr;

  bool isUnsigned() const { return name[0] == 'u' || width == 1; }
  size_t bytes() const { return (width + 7) / 8; }
  APSInt integer(uint64_t word) const { return APSInt(APInt(64, word).trunc(width), isUnsigned()); }
  APFloat real(uint64_t word) const { return {*semantics, integer(word)}; }
};

std::vector<Element> integers() {
  return {{"i8", 8},   {"ui8", 8},   {"i16", 16}, {"ui16", 16},
          {"i32", 32}, {"ui32", 32}, {"i64", 64}, {"ui64", 64}};
}

std::vector<Element> floats() {
  return {{"f16", 16, &APFloat::IEEEhalf()},
          {"bf16", 16, &APFloat::BFloat()},
          {"f32", 32, &APFloat::IEEEsingle()},
          {"f64", 64, &APFloat::IEEEdouble()}};
}

uint64_t toWord(const APFloat &x) { return x.bitcastToAPInt().getZExtValue(); }

uint64_t castExactly(uint64_t word, const Element &from, const Element &to) {
  if (to.width == 1)
    return from.semantics ? !from.real(word).isZero() : !from.integer(word).isZero();
  bool ignored = false;
  if (!to.semantics) {
    APSInt result(to.width, to.isUnsigned());
    if (from.semantics)
      from.real(word).convertToInteger(result, APFloat::rmTowardZero, &ignored);
    else
      result = from.integer(word).extOrTrunc(to.width);
    return result.getZExtValue();
  }
  APFloat result = from.semantics ? from.real(word) : APFloat(*to.semantics);
  if (from.semantics)
    result.convert(*to.semantics, APFloat::rmNearestTiesToEven, &ignored);
  else
    result.convertFromAPInt(from.integer(word), !from.isUnsigned(), APFloat::rmNearestTiesToEven);
  return toWord(result);
}

/// Every value of a short type. Of a long one, those at and beside the ties of each shorter one.
/// `stride` thins out the ties of f16 and bf16.
Words castInputs(const Element &type, unsigned stride = 1) {
  Words words;
  if (type.width <= 16) {
    for (uint64_t word = 0; word >> type.width == 0; ++word)
      words.push_back(word);
    return words;
  }
  auto addAround = [&](uint64_t word) { words.insert(words.end(), {word - 1, word, word + 1}); };
  if (type.semantics) {
    for (const Element &half : {floats()[0], floats()[1]})
      for (uint64_t word = 0; word < 0xffff; word += stride) {
        uint64_t low = castExactly(word, half, type), high = castExactly(word + 1, half, type);
        addAround(low + (high - low) / 2);
        if (word % 128 == 0)
          addAround(low);
      }
    addAround(castExactly(0x477ff000, floats()[2], type)); // Where f16 overflows.
  }
  for (unsigned top = 0; top < type.width; ++top)
    for (unsigned tie = 0; tie <= top; ++tie)
      for (uint64_t odd : {1, 3}) {
        addAround((uint64_t{1} << top) + (odd << tie));
        addAround(-((uint64_t{1} << top) + (odd << tie)));
      }
  return words;
}

class Exact : public OnEachCpu {
protected:
  /// Compares the op with `expected(i)` for each input. One NaN is as good as another.
  void expectWords(const ElementwiseOp &op, const Element &from, const Element &to, const Words &x,
                   const Words &y, llvm::function_ref<uint64_t(size_t)> expected) {
    auto pack = [&](const Words &words) {
      std::vector<char> bytes(words.size() * from.bytes());
      for (size_t i = 0; i < words.size(); ++i)
        std::memcpy(&bytes[i * from.bytes()], &words[i], from.bytes());
      return bytes;
    };
    std::vector<char> left = pack(x), right = pack(y), result(x.size() * to.bytes());
    std::vector<const void *> inputs = {left.data(), right.data()};
    inputs.resize(y.empty() ? 1 : 2);
    runOnBytes(op, x.size(), inputs, result.data());
    for (size_t i = 0; i < x.size(); ++i) {
      uint64_t got = 0, wanted = expected(i);
      std::memcpy(&got, &result[i * to.bytes()], to.bytes());
      if (got != wanted && !(to.semantics && to.real(got).isNaN() && to.real(wanted).isNaN()))
        FAIL() << op.name << " " << op.constant << " from " << from.name << " to " << to.name
               << std::hex << " of " << x[i] << ", " << (y.empty() ? 0 : y[i]) << " gave " << got
               << ", not " << wanted;
    }
  }

  void expectCasts(const std::vector<Element> &sources, const std::vector<Element> &targets) {
    for (const Element &from : sources) {
      Words all = castInputs(from), some = castInputs(from, 32);
      for (const Element &to : targets) {
        const Words &x = to.semantics && to.width == 16 ? all : some;
        expectWords({"gk.cast", from.name, to.name}, from, to, x, {},
                    [&](size_t i) { return castExactly(x[i], from, to); });
      }
    }
  }

  using IntegerOp = llvm::function_ref<APInt(const APSInt &, const APSInt &)>;

  /// Tries all pairs of edge and random values, and then each constant as the right operand.
  void expectOnIntegers(const char *name, IntegerOp reference,
                        std::initializer_list<int> constants = {}) {
    for (const Element &type : integers()) {
      uint64_t top = uint64_t{1} << (type.width - 1);
      Words values = {0, 1, 2, 3, 7, type.width - 1, type.width, top - 1, top, top + 1};
      std::mt19937_64 random(type.width);
      for (unsigned bits = 4; bits <= type.width; bits += 2)
        values.push_back(random() >> (64 - bits));
      Words x, y;
      for (uint64_t a : values)
        for (uint64_t b : values) {
          x.insert(x.end(), {a, a, -a, -a});
          y.insert(y.end(), {b, -b, b, -b});
        }
      auto expected = [&](uint64_t a, uint64_t b) {
        return reference(type.integer(a), type.integer(b)).getZExtValue();
      };
      expectWords({name, type.name}, type, type, x, y,
                  [&](size_t i) { return expected(x[i], y[i]); });
      for (int constant : constants)
        if (type.width == 32 && (constant >= 0 || !type.isUnsigned()))
          expectWords({name, type.name, type.name, std::to_string(constant)}, type, type, x, {},
                      [&](size_t i) { return expected(x[i], constant); });
    }
  }
};

TEST_P(Exact, FloatsToFloats) { expectCasts(floats(), floats()); }
TEST_P(Exact, FloatsToIntegers) { expectCasts(floats(), integers()); }
TEST_P(Exact, IntegersToFloats) { expectCasts(integers(), floats()); }

TEST_P(Exact, IntegersToIntegers) {
  expectCasts({{"i8", 8}, {"ui8", 8}, {"i64", 64}}, {{"i16", 16}, {"ui32", 32}, {"i1", 1}});
}

TEST_P(Exact, FloatsToAndFromBooleans) {
  expectCasts(floats(), {{"i1", 1}});
  expectCasts({{"i1", 1}}, floats());
}

TEST_P(Exact, HalfArithmeticRoundsToItsType) {
  for (const Element &type : {floats()[0], floats()[1]}) {
    Words x = castInputs(type), y = x;
    std::ranges::shuffle(y, std::mt19937(y.size()));
    expectWords({"gk.add", type.name}, type, type, x, y,
                [&](size_t i) { return toWord(type.real(x[i]) + type.real(y[i])); });
    expectWords({"gk.div", type.name}, type, type, x, y,
                [&](size_t i) { return toWord(type.real(x[i]) / type.real(y[i])); });
    expectWords({"gk.neg", type.name}, type, type, x, {},
                [&](size_t i) { return toWord(-type.real(x[i])); });
    expectWords({"gk.compare le", type.name, "i1"}, type, {"i1", 1}, x, y,
                [&](size_t i) { return type.real(x[i]) <= type.real(y[i]); });
  }
}

TEST_P(Exact, IntegerDivision) {
  expectOnIntegers("gk.div",
                   [](const APSInt &a, const APSInt &b) { return b.isZero() ? b : a / b; },
                   {0, -1, 7});
  expectOnIntegers("gk.rem",
                   [](const APSInt &a, const APSInt &b) { return b.isZero() ? b : a % b; },
                   {0, -1, 7});
}

TEST_P(Exact, IntegerPower) {
  auto power = [](const APSInt &a, const APSInt &b) {
    APInt result(a.getBitWidth(), 1), square = a;
    if (b.isNegative() && !a.abs().isOne())
      return APInt::getZero(a.getBitWidth());
    for (unsigned bit = 0; bit < b.getBitWidth(); ++bit, square *= square)
      if (b[bit])
        result *= square;
    return result;
  };
  expectOnIntegers("gk.pow", power, {0, 5, -3});
}

TEST_P(Exact, ShiftsAndOrder) {
  auto count = [](const APSInt &b) { return b.getLimitedValue(b.getBitWidth()); };
  expectOnIntegers("gk.shift_left",
                   [&](const APSInt &a, const APSInt &b) { return a << count(b); });
  expectOnIntegers("gk.shift_right",
                   [&](const APSInt &a, const APSInt &b) { return a >> count(b); });
  expectOnIntegers("gk.max", [](const APSInt &a, const APSInt &b) { return std::max(a, b); });
}

INSTANTIATE_TEST_SUITE_P(Cpu, Exact, cpus());

} // namespace
} // namespace gk::test

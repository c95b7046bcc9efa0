// Packed numbers, a bit or a number at a time.

#include "Formulas.h"
#include "gk/Dialect/CodeOps.h"

namespace gk::interpreter {

/// Each row along `axis` becomes `size` numbers, the i-th of which `read` gives.
static Dense recodeRows(const Dense &x, int64_t axis, int64_t size,
                        llvm::function_ref<int64_t(IntsRef row, int64_t i)> read) {
  Dense rows = swapAxes(x, axis, -1), y(Kind::Integer, rows.shapeWith(-1, size));
  Ints all = toInts(rows);
  for (int64_t i = 0; i < y.count(); ++i)
    y.data<Integer>()[i] =
        read(IntsRef(all).slice(i / size * x.size(axis), x.size(axis)), i % size);
  return swapAxes(y, axis, -1);
}

/// `count` bits from `first` on, of the numbers of `width` bits that `numberAt` gives.
static int64_t readBits(int64_t first, int64_t count, int64_t width,
                        llvm::function_ref<int64_t(int64_t)> numberAt) {
  int64_t bits = 0;
  for (int64_t bit = first + count - 1; bit >= first; --bit)
    bits = bits * 2 + ((numberAt(bit / width) >> (bit % width)) & 1);
  return bits;
}

static Dense evaluatePackCodes(PackCodesOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t group = op.getGroup(), width = op.countGroupBits();
  int64_t word = op.getType().getElementTypeBitWidth();
  int64_t size =
      llvm::divideCeilSigned(llvm::divideCeilSigned(x.size(op.getAxis()), group) * width, word);
  return recodeRows(x, op.getAxis(), size, [&](IntsRef row, int64_t i) {
    return readBits(i * word, word, width, [&](int64_t which) {
      int64_t number = 0;
      for (int64_t at = std::min((which + 1) * group, std::ssize(row)) - 1; at >= which * group;
           --at)
        number = number * op.getRadix() + row[at] % op.getRadix();
      return number;
    });
  });
}

static Dense evaluateUnpackCodes(UnpackCodesOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t group = op.getGroup(), width = op.countGroupBits();
  int64_t word = op.getInput().getType().getElementTypeBitWidth();
  int64_t size = x.size(op.getAxis()) * word / width * group;
  return recodeRows(x, op.getAxis(), size, [&](IntsRef row, int64_t i) {
    int64_t number = readBits(i / group * width, width, word, [&](int64_t at) { return row[at]; });
    for (int64_t digit = 0; digit < i % group; ++digit)
      number /= op.getRadix();
    return number % op.getRadix();
  });
}

/// Number `i` of a GGUF block.
static float decodeElement(llvm::StringRef format, IntsRef block, int64_t i) {
  auto bits = [&](int64_t byte, int64_t first, int64_t count) {
    return readBits(8 * byte + first, count, 8, [&](int64_t at) { return block[at]; });
  };
  auto real = [&](const llvm::fltSemantics &kind, int64_t byte) {
    unsigned width = llvm::APFloat::semanticsSizeInBits(kind);
    return llvm::APFloat(kind, llvm::APInt(width, bits(byte, 0, width))).convertToFloat();
  };
  auto half = [&](int64_t byte) { return real(llvm::APFloat::IEEEhalf(), byte); };
  auto times = [](float unit, int64_t code) { return unit * static_cast<float>(code); };
  auto signedByte = [&](int64_t byte) { return llvm::SignExtend64<8>(block[byte]); };
  // Codes of `width` bits from `byte` on, where neighbours within a byte lie `gap` numbers apart.
  auto code = [&](int64_t byte, int64_t width, int64_t gap, int64_t which) {
    int64_t span = gap * 8 / width;
    return bits(byte + which / span * gap + which % gap, which % span / gap * width, width);
  };
  constexpr int64_t iq4[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                             1,    13,   25,  38,  53,  69,  89,  113};
  auto twiceFp4 = [](int64_t nibble) {
    llvm::APFloat number(llvm::APFloat::Float4E2M1FN(), llvm::APInt(4, nibble));
    return static_cast<int64_t>(2 * number.convertToFloat());
  };
  auto withMinimum = [&](int64_t q) {
    int64_t run = i / 32;
    auto six = [&](int64_t byte, int64_t nibble) {
      return run < 4 ? bits(byte + run, 0, 6)
                     : bits(8 + run, nibble, 4) + 16 * bits(byte + run - 4, 6, 2);
    };
    float scaled = times(times(half(0), six(4, 0)), q);
    return scaled - times(half(2), six(8, 4));
  };

  if (format == "q1_0")
    return bits(2, i, 1) != 0 ? half(0) : -half(0);
  if (format == "q2_0")
    return times(half(0), bits(2, 2 * i, 2) - 1);
  if (format == "q4_0")
    return times(half(0), code(2, 4, 16, i) - 8);
  if (format == "q4_1")
    return times(half(0), code(4, 4, 16, i)) + half(2);
  if (format == "q5_0")
    return times(half(0), code(6, 4, 16, i) + 16 * bits(2, i, 1) - 16);
  if (format == "q5_1")
    return times(half(0), code(8, 4, 16, i) + 16 * bits(4, i, 1)) + half(2);
  if (format == "q8_0")
    return times(half(0), signedByte(2 + i));
  if (format == "q8_1")
    return times(half(0), signedByte(4 + i));
  if (format == "q2_k")
    return times(times(half(80), bits(i / 16, 0, 4)), code(16, 2, 32, i)) -
           times(half(82), bits(i / 16, 4, 4));
  if (format == "q3_k")
    return times(times(half(108), code(96, 4, 8, i / 16) + 16 * code(104, 2, 4, i / 16) - 32),
                 code(32, 2, 32, i) - (code(0, 1, 32, i) != 0 ? 0 : 4));
  if (format == "q4_k")
    return withMinimum(code(16, 4, 32, i));
  if (format == "q5_k")
    return withMinimum(code(48, 4, 32, i) + 16 * code(16, 1, 32, i));
  if (format == "q6_k")
    return times(times(half(208), signedByte(192 + i / 16)),
                 code(0, 4, 64, i) + 16 * code(128, 2, 32, i) - 32);
  if (format == "q8_k")
    return times(real(llvm::APFloat::IEEEsingle(), 0), signedByte(4 + i));
  if (format == "iq4_nl")
    return times(half(0), iq4[code(2, 4, 16, i)]);
  if (format == "iq4_xs")
    return times(times(half(0), bits(4, i / 32 * 4, 4) + 16 * bits(2, i / 32 * 2, 2) - 32),
                 iq4[code(8, 4, 16, i)]);
  if (format == "tq1_0") {
    int64_t first = i < 160 ? 0 : i < 240 ? 32 : 48, run = i < 160 ? 32 : i < 240 ? 16 : 4;
    int64_t place = i - 5 * first, fraction = block[first + place % run];
    for (int64_t digit = 0; digit < place / run; ++digit)
      fraction = fraction * 3 % 256;
    return times(half(52), fraction * 3 / 256 - 1);
  }
  if (format == "tq2_0")
    return times(half(64), code(0, 2, 32, i) - 1);
  if (format == "mxfp4")
    return times(std::ldexp(0.5F, static_cast<int>(block[0]) - 127), twiceFp4(code(1, 4, 16, i)));
  assert(format == "nvfp4");
  // The scale has no sign. What would be NaN is 0, or with its first bit set the next number.
  int64_t scale = block[i / 16];
  float unit = scale == 127   ? 0
               : scale == 255 ? 480
                              : std::abs(real(llvm::APFloat::Float8E4M3FN(), i / 16));
  return times(unit / 2, twiceFp4(code(4, 4, 8, i)));
}

static Dense evaluateDequantizeBlocks(DequantizeBlocksOp op, const Frame &in) {
  auto [elements, bytes] = *DequantizeBlocksOp::findLayout(op.getFormat());
  Dense x = in[op.getInput()], y(Kind::Real, {x.size(0), elements});
  sameSize(x.size(1), bytes);
  Ints all = toInts(x);
  for (int64_t i = 0; i < y.count(); ++i)
    y.data<double>()[i] = decodeElement(
        op.getFormat(), IntsRef(all).slice(i / elements * bytes, bytes), i % elements);
  return y;
}

static Dense evaluateRoundFloat(RoundFloatOp op, const Frame &in) {
  const llvm::fltSemantics &format = *RoundFloatOp::findSemantics(op.getFormat());
  double largest = llvm::APFloat::getLargest(format).convertToDouble();
  bool hasNan = llvm::APFloat::semanticsHasNaN(format);
  auto round = [&](double x) {
    if (std::isnan(x))
      return hasNan ? x : 0;
    llvm::APFloat y(op.getSaturate() || !hasNan ? std::clamp(x, -largest, largest) : x);
    bool isRounded = false;
    y.convert(format, llvm::RoundingMode::NearestTiesToEven, &isRounded);
    return y.convertToDouble();
  };
  return map(round, in[op.getInput()]);
}

void defineCodes(Definitions &ops) {
  ops.add(evaluatePackCodes);
  ops.add(evaluateUnpackCodes);
  ops.add(evaluateDequantizeBlocks);
  ops.add(evaluateRoundFloat);
}

} // namespace gk::interpreter

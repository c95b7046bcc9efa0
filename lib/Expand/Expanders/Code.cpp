// Expanders for packed numbers.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/CodeOps.h"

#include <numbers>

using namespace gk;
using llvm::APFloat;
using mlir::Type;

/// Reads the fields of `from` bits along an axis as one stream of bits, and cuts that into `count`
/// fields of `to` bits. The type of `x` holds both.
static Tensor regroupBits(Tensor x, int64_t axis, int64_t from, int64_t to, Size count) {
  Builder &emit = x.getBuilder();
  Type element = x.getElementType();
  auto mask = static_cast<int64_t>((uint64_t{1} << to) - 1);
  auto addUp = [&](Tensor parts) {
    return dropAxes(reduceSum(parts, Axes::only(axis + 1)), Axes::only(axis + 1));
  };
  if (from % to == 0) {
    Sizes sizes(x.getRank() - axis, 1);
    sizes.front() = from / to;
    Tensor shift = emit.iota(element, sizes, 0) * to;
    return joinAxes((insertAxis(x, axis + 1) >> shift) & mask, axis, axis + 2);
  }
  if (to % from == 0) {
    Tensor blocks = splitIntoBlocks(x, axis, to / from);
    return addUp(blocks << indexAlong(blocks, axis + 1, element) * from);
  }
  // A new field overlaps a few old ones. A shift by a negative count gives 0.
  Type i64 = emit.getOpBuilder().getI64Type();
  Tensor start = emit.iota(i64, {count, 1}, 0) * to;
  Tensor source = start / from;
  source = source + emit.iota(i64, {(to + 2 * from - 2) / from}, 0);
  Sizes sizes = source.getSizes();
  sizes.append(x.getRank() - axis - 1, 1);
  Tensor shift = reshape(source * from - start, sizes), parts = cast(gather(x, source, axis), i64);
  Tensor raised = parts << shift;
  return cast(addUp((raised | (parts >> -shift)) & mask), element);
}

/// The powers of the radix, along the axis after `axis` of a tensor with one more axis than `x`.
static Tensor getPlaceValues(Tensor x, int64_t axis, int64_t radix, int64_t group) {
  Sizes sizes(x.getRank() - axis, 1);
  sizes.front() = group;
  return pow(radix, x.getBuilder().iota(x.getElementType(), sizes, 0));
}

static Expansion expandPackCodes(PackCodesOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  int64_t axis = Axes::only(op.getAxis()).resolve(x).front(), bits = op.countGroupBits();
  int64_t word = op.getType().getElementTypeBitWidth();
  x = cast(x, emit.getOpBuilder().getIntegerType(std::max(bits, word) < 32 ? 32 : 64));
  Tensor digits = splitIntoBlocks(x % op.getRadix(), axis, op.getGroup());
  digits = digits * getPlaceValues(x, axis, op.getRadix(), op.getGroup());
  Tensor numbers = dropAxes(reduceSum(digits, Axes::only(axis + 1)), Axes::only(axis + 1));
  Size count = (numbers.getSize(axis) * bits + (word - 1)) / word;
  return emit.narrow(regroupBits(numbers, axis, bits, word, count));
}

static Expansion expandUnpackCodes(UnpackCodesOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  int64_t axis = Axes::only(op.getAxis()).resolve(x).front(), bits = op.countGroupBits();
  int64_t word = x.getType().getElementTypeBitWidth();
  Size count = x.getSize(axis) * word / bits;
  if (op.getGroup() == 1 && llvm::isPowerOf2_64(op.getRadix()))
    return emit.narrow(regroupBits(x, axis, word, bits, count));
  x = cast(x, emit.getOpBuilder().getIntegerType(std::max(bits, word) < 32 ? 32 : 64));
  Tensor numbers = insertAxis(regroupBits(x, axis, word, bits, count), axis + 1);
  Tensor digits = numbers / getPlaceValues(x, axis, op.getRadix(), op.getGroup()) % op.getRadix();
  return emit.narrow(joinAxes(digits, axis, axis + 2));
}

static Tensor toSingle(Tensor x) { return cast(x, x.getBuilder().getOpBuilder().getF32Type()); }

static Tensor lookUpIn(llvm::ArrayRef<float> table, Tensor index) {
  Builder &emit = index.getBuilder();
  auto type = mlir::RankedTensorType::get(std::ssize(table), emit.getOpBuilder().getF32Type());
  return gather(emit.constant(mlir::DenseElementsAttr::get(type, table)), index, 0);
}

/// 2^(field - bias), for a field of up to 8 bits.
static Tensor raiseTwo(Tensor field, int bias) {
  return lookUpIn(llvm::map_to_vector(llvm::seq(256),
                                      [&](int power) { return std::ldexp(1.0F, power - bias); }),
                  field);
}

/// The magnitude of a float with these widths, as though every exponent were finite.
static Tensor decodeMagnitude(Tensor bits, int exponentBits, int fractionBits) {
  int top = (1 << exponentBits) - 1, one = 1 << fractionBits;
  Tensor exponent = (bits >> fractionBits) & top, fraction = bits & (one - 1);
  Tensor significand = toSingle(fraction | (min(exponent, 1) << fractionBits));
  return significand * raiseTwo(max(exponent, 1), top / 2 + fractionBits);
}

static Tensor decodeFloat(Tensor bits, int exponentBits, int fractionBits) {
  int sign = exponentBits + fractionBits, infinite = ((1 << exponentBits) - 1) << fractionBits;
  Tensor y = decodeMagnitude(bits, exponentBits, fractionBits);
  Tensor magnitude = bits & ((int64_t{1} << sign) - 1);
  y = select(equal(magnitude, infinite), infinity, y);
  y = select(magnitude > infinite, std::nan(""), y);
  return y * toSingle(1 - ((bits >> sign) & 1) * 2);
}

namespace {
/// Reads the fields of GGUF blocks, which are the rows of `x`. Integers are i32.
struct GgufBlocks {
  Tensor x;

  Tensor bytes(int64_t offset, int64_t count) const {
    return cast(sliceAxis(x, 1, offset, count), x.getBuilder().getOpBuilder().getI32Type());
  }
  Tensor signedBytes(int64_t offset, int64_t count) const {
    return (bytes(offset, count) ^ 128) - 128;
  }
  Tensor word(int64_t offset, int64_t count) const {
    Tensor low = bytes(offset, 1);
    return count == 1 ? low : low | (word(offset + 1, count - 1) << 8);
  }
  Tensor half(int64_t offset) const { return decodeFloat(word(offset, 2), 5, 10); }

  /// Codes of `bits` bits. Each `run` bytes give first all their lowest codes, then their next.
  Tensor codes(int64_t offset, int64_t count, int64_t bits, int64_t run) const {
    Tensor runs = splitAxis(bytes(offset, count), 1, {count / run, 1, run});
    Tensor shift = x.getBuilder().iota(runs.getElementType(), {8 / bits, 1}, 0) * bits;
    return joinAxes((runs >> shift) & ((1 << bits) - 1), 1, 4);
  }
  /// The same for digits in base 3, which each byte holds as a fraction of 256.
  Tensor trits(int64_t offset, int64_t count, int64_t digits) const {
    Tensor run = insertAxis(bytes(offset, count), 1);
    Tensor power = pow(3, x.getBuilder().iota(run.getElementType(), {digits, 1}, 0));
    return joinAxes(((run * power) & 255) * 3 >> 8, 1, 3);
  }
  /// The eight scales of 6 bits of q4_k and q5_k, or with `which` 1 their minima.
  Tensor sixBits(int64_t which) const {
    Tensor first = bytes(4 + 4 * which, 4), low = (bytes(12, 4) >> 4 * which) & 15;
    return concat({first & 63, low | ((first >> 6) << 4)}, 1);
  }
};
} // namespace

/// unit * scales * codes - minimumUnit * minima, where a scale or a minimum serves a run of codes.
static Tensor scaleRuns(Tensor unit, Tensor scales, Tensor codes, Tensor minimumUnit = {},
                        Tensor minima = {}) {
  Size runs = scales.getSize(1);
  codes = splitAxis(toSingle(codes), 1, {runs, codes.getSize(1) / runs});
  Tensor y = insertAxis(unit * toSingle(scales), 2) * codes;
  return joinAxes(minima ? y - insertAxis(minimumUnit * toSingle(minima), 2) : y, 1, 3);
}

static Tensor decodeGguf(GgufBlocks b, llvm::StringRef format) {
  static constexpr float iq4[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                  1,    13,   25,  38,  53,  69,  89,  113};
  // Twice the numbers of f4E2M1FN.
  static constexpr float fp4[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
  auto scale = [&](int64_t offset, Tensor codes) { return b.half(offset) * toSingle(codes); };
  auto shift = [&](Tensor y) { return y + b.half(2); };
  auto withHigh = [&](Tensor low, int64_t lowBits, int64_t offset, int64_t count, int64_t bits,
                      int64_t run) { return low | (b.codes(offset, count, bits, run) << lowBits); };
  auto withMinima = [&](Tensor codes) {
    Tensor unit = b.half(0), minimumUnit = b.half(2), scales = b.sixBits(0);
    return scaleRuns(unit, scales, codes, minimumUnit, b.sixBits(1));
  };

  if (format == "q1_0")
    return scale(0, b.codes(2, 16, 1, 1) * 2 - 1);
  if (format == "q2_0")
    return scale(0, b.codes(2, 16, 2, 1) - 1);
  if (format == "q4_0")
    return scale(0, b.codes(2, 16, 4, 16) - 8);
  if (format == "q4_1")
    return shift(scale(0, b.codes(4, 16, 4, 16)));
  if (format == "q5_0")
    return scale(0, withHigh(b.codes(6, 16, 4, 16), 4, 2, 4, 1, 1) - 16);
  if (format == "q5_1")
    return shift(scale(0, withHigh(b.codes(8, 16, 4, 16), 4, 4, 4, 1, 1)));
  if (format == "q8_0" || format == "q8_1")
    return scale(0, b.signedBytes(format == "q8_0" ? 2 : 4, 32));
  if (format == "iq4_nl")
    return scale(0, lookUpIn(iq4, b.codes(2, 16, 4, 16)));
  if (format == "tq1_0")
    return scale(52, concat({b.trits(0, 32, 5), b.trits(32, 16, 5), b.trits(48, 4, 4)}, 1) - 1);
  if (format == "tq2_0")
    return scale(64, b.codes(0, 64, 2, 32) - 1);
  if (format == "q4_k")
    return withMinima(b.codes(16, 128, 4, 32));
  if (format == "q5_k")
    return withMinima(withHigh(b.codes(48, 128, 4, 32), 4, 16, 32, 1, 32));
  if (format == "q2_k") {
    Tensor unit = b.half(80), minimumUnit = b.half(82), both = b.bytes(0, 16);
    Tensor scales = both & 15, minima = both >> 4;
    return scaleRuns(unit, scales, b.codes(16, 64, 2, 32), minimumUnit, minima);
  }
  if (format == "q3_k") {
    Tensor unit = b.half(108), scales = withHigh(b.codes(96, 8, 4, 8), 4, 104, 4, 2, 4) - 32;
    return scaleRuns(unit, scales, withHigh(b.codes(32, 64, 2, 32), 2, 0, 32, 1, 32) - 4);
  }
  if (format == "q6_k") {
    Tensor unit = b.half(208), scales = b.signedBytes(192, 16);
    return scaleRuns(unit, scales, withHigh(b.codes(0, 128, 4, 64), 4, 128, 64, 2, 32) - 32);
  }
  if (format == "q8_k") {
    Tensor unit = decodeFloat(b.word(0, 4), 8, 23);
    return unit * toSingle(b.signedBytes(4, 256));
  }
  if (format == "iq4_xs") {
    Tensor unit = b.half(0), scales = withHigh(b.codes(4, 4, 4, 1), 4, 2, 2, 2, 1) - 32;
    return scaleRuns(unit, scales, lookUpIn(iq4, b.codes(8, 128, 4, 16)));
  }
  if (format == "mxfp4") {
    Tensor unit = raiseTwo(b.bytes(0, 1), 128);
    return unit * lookUpIn(fp4, b.codes(1, 16, 4, 16));
  }
  assert(format == "nvfp4");
  Tensor bits = b.bytes(0, 4), scales = decodeMagnitude(bits, 4, 3);
  scales = select(equal(bits, 127), 0, scales);
  Tensor unit = bits.getBuilder().scalar(0.5, scales.getElementType());
  return scaleRuns(unit, scales, lookUpIn(fp4, b.codes(4, 32, 4, 8)));
}

static Expansion expandDequantizeBlocks(DequantizeBlocksOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  x = exactly({x.getSize(0), DequantizeBlocksOp::findLayout(op.getFormat())->bytes}, x);
  return emit.narrow(decodeGguf({x}, op.getFormat()));
}

// Rounds to a multiple of the format's spacing at x. Next to a power of two the logarithm may pick
// the spacing on its other side, which gives the same result.
static Expansion expandRoundFloat(RoundFloatOp op, Emitter &emit) {
  const llvm::fltSemantics &format = *RoundFloatOp::findSemantics(op.getFormat());
  int lowest = APFloat::semanticsMinExponent(format);
  int fractionBits = static_cast<int>(APFloat::semanticsPrecision(format)) - 1;
  double largest = APFloat::getLargest(format).convertToDouble();
  Tensor x = emit.widen(op.getInput());
  Tensor exponent = floor(log(min(abs(x), largest)) * std::numbers::log2e);
  Tensor doublings = cast(max(exponent - lowest, 0), emit.getOpBuilder().getI32Type());
  Tensor units = emit.scalar(1, doublings.getElementType()) << doublings;
  Tensor spacing = cast(units, x.getElementType()) * std::ldexp(1, lowest - fractionBits);
  Tensor y = round(x / spacing) * spacing;

  if (!APFloat::semanticsHasNaN(format))
    y = select(equal(y, y), y, 0);
  if (op.getSaturate() || !APFloat::semanticsHasNaN(format)) {
    y = clamp(y, -largest, largest);
  } else {
    Tensor beyond = y * (APFloat::semanticsHasInf(format) ? infinity : std::nan(""));
    y = select(abs(y) > largest, beyond, y);
  }
  bool hasMinusZero = APFloat::getZero(format, /*Negative=*/true).isNegative();
  return emit.narrow(hasMinusZero ? y : y + 0);
}

void gk::addCodeExpanders(ExpanderRegistry &registry) {
  registry.add("shifts", expandPackCodes);
  registry.add("shifts", expandUnpackCodes);
  registry.add("shifts", expandDequantizeBlocks);
  registry.add("spacing", expandRoundFloat);
}

// Random numbers, one counter at a time.

#include "Formulas.h"
#include "gk/Dialect/RandomOps.h"

#include <bit>

namespace gk::interpreter {

/// The first word is the high half of the result.
static uint64_t threefry(uint64_t counter, uint64_t seed) {
  constexpr int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  uint32_t key[] = {llvm::Lo_32(seed), llvm::Hi_32(seed),
                    llvm::Lo_32(seed) ^ llvm::Hi_32(seed) ^ 0x1BD11BDA};
  uint32_t a = llvm::Lo_32(counter), b = llvm::Hi_32(counter);
  for (uint32_t round = 0;; ++round) {
    if (round % 4 == 0) {
      a += key[round / 4 % 3];
      b += key[(round / 4 + 1) % 3] + round / 4;
    }
    if (round == 20)
      return llvm::Make_64(a, b);
    a += b;
    b = std::rotl(b, rotations[round % 8]) ^ a;
  }
}

/// The first `count` bits, as a fraction.
static double readFraction(uint64_t bits, int count) {
  return std::ldexp(static_cast<double>(bits >> (64 - count)), -count);
}

template <typename Op>
static Dense draw(Op op, const Frame &in, llvm::function_ref<double(uint64_t bits)> shape) {
  Dense y(Kind::Real, in[op.getInput()].shape());
  int64_t seed = toInts(in[op.getSeed()]).front();
  for (int64_t i = 0; i < y.count(); ++i)
    y.data<double>()[i] = shape(threefry(i, seed));
  return y;
}

static Dense evaluateRandomUniform(RandomUniformOp op, const Frame &in) {
  auto element = llvm::cast<mlir::FloatType>(op.getType().getElementType());
  double low = op.getLow(), high = op.getHigh();
  return draw(op, in, [&](uint64_t bits) {
    llvm::APFloat y(low + readFraction(bits, element.isF64() ? 53 : 24) * (high - low));
    bool isRounded = false;
    y.convert(element.getFloatSemantics(), llvm::RoundingMode::NearestTiesToEven, &isRounded);
    if (y.convertToDouble() >= high)
      y.next(/*nextDown=*/true);
    return std::max(y.convertToDouble(), low);
  });
}

static Dense evaluateRandomNormal(RandomNormalOp op, const Frame &in) {
  int count = op.getType().getElementType().isF64() ? 32 : 24;
  return draw(op, in, [&](uint64_t bits) {
    double u = readFraction(bits, count), v = readFraction(bits << 32, count);
    return op.getMean() +
           op.getDeviation() * std::sqrt(-2 * std::log1p(-u)) * std::cos(2 * std::numbers::pi * v);
  });
}

static Dense evaluateMultinomial(MultinomialOp op, const Frame &in) {
  Dense logits = in[op.getLogits()], random = in[op.getRandom()];
  sameSize(logits.size(0), random.size(0));
  Dense weights = map([](double x, double peak) { return x == peak ? 1 : std::exp(x - peak); },
                      logits, reduce(Combiner::Max, logits, 1));
  Dense marks = random * sum(weights, 1), drawn(Kind::Integer, random.shape());
  for (int64_t i = 0; i < drawn.count(); ++i) {
    const double *row = weights.data<double>() + i / random.size(1) * logits.size(1);
    double before = 0;
    for (int64_t c = 0; c < logits.size(1) && before <= marks.data<double>()[i]; ++c) {
      if (row[c] > 0)
        drawn.data<Integer>()[i] = c;
      before += row[c];
    }
  }
  return drawn;
}

void defineRandom(Definitions &ops) {
  ops.add(evaluateRandomUniform);
  ops.add(evaluateRandomNormal);
  ops.add(evaluateMultinomial);
}

} // namespace gk::interpreter

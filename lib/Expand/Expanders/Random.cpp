// Expanders for random numbers. Each is a function of its place and the seed, so threads and fusion
// cannot change it.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/RandomOps.h"

#include <numbers>

using namespace gk;
using mlir::Type;

/// The first `count` bits of an i32, as a number that is not negative.
static Tensor getFirstBits(Tensor word, int count) {
  return (word >> (32 - count)) & ((int64_t{1} << count) - 1);
}

/// Threefry-2x32 with 20 rounds, of each element's offset in the op's input.
template <typename Op>
static std::array<Tensor, 2> drawWords(Op op, Emitter &emit) {
  Tensor seed = emit.tensor(op.getSeed());
  Sizes sizes = emit.tensor(op.getInput()).getSizes();
  Type i32 = emit.getOpBuilder().getI32Type();
  Size count = product(sizes);
  Tensor counter = reshape(emit.iota(getCounterType(emit, count), {count}, 0), sizes);
  std::array<Tensor, 3> key{cast(seed, i32), cast(seed >> 32, i32)};
  key[2] = key[0] ^ key[1] ^ 0x1BD11BDA;

  Tensor a = cast(counter, i32) + key[0], b = cast(counter >> 32, i32) + key[1];
  constexpr int rotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  for (int stage = 1; stage <= 5; ++stage) {
    for (int rotation : rotations[(stage - 1) % 2]) {
      a = a + b;
      Tensor wrapped = getFirstBits(b, rotation);
      b = ((b << rotation) | wrapped) ^ a;
    }
    a = a + key[stage % 3];
    b = b + (key[(stage + 1) % 3] + stage);
  }
  return {a, b};
}

/// The first `count` bits of an i32, as a fraction in [0, 1).
static Tensor getFraction(Tensor word, int count, Type real) {
  Type i64 = word.getBuilder().getOpBuilder().getI64Type();
  Tensor bits = count < 32 ? getFirstBits(word, count) : cast(word, i64) & UINT32_MAX;
  return cast(bits, real) * std::ldexp(1, -count);
}

static Type getDrawnType(mlir::Operation *op) {
  Type element = mlir::getElementTypeOrSelf(op->getResult(0));
  return element.isF64() ? element : mlir::Float32Type::get(op->getContext());
}

static Expansion expandRandomUniform(RandomUniformOp op, Emitter &emit) {
  auto [a, b] = drawWords(op, emit);
  Type real = getDrawnType(op);
  Tensor u = getFraction(a, real.isF64() ? 32 : 24, real);
  if (real.isF64())
    u = u + getFraction(b, 21, real) * 0x1p-32;
  // Halves, as the whole range may overflow.
  Tensor half = u * (op.getHigh() / 2 - op.getLow() / 2);
  Tensor y = (half + op.getLow() / 2) * 2;

  llvm::APFloat last(op.getHigh());
  bool isRounded = false;
  last.next(/*nextDown=*/true);
  last.convert(llvm::cast<mlir::FloatType>(op.getType().getElementType()).getFloatSemantics(),
               llvm::RoundingMode::TowardNegative, &isRounded);
  return emit.narrow(min(y, std::max(last.convertToDouble(), op.getLow())));
}

// Box and Muller's transform.
static Expansion expandRandomNormal(RandomNormalOp op, Emitter &emit) {
  auto [a, b] = drawWords(op, emit);
  Type real = getDrawnType(op);
  int bits = real.isF64() ? 32 : 24;
  Tensor radius = sqrt(log(1 - getFraction(a, bits, real)) * -2);
  Tensor z = radius * cos(getFraction(b, bits, real) * (2 * std::numbers::pi));
  return emit.narrow(z * op.getDeviation() + op.getMean());
}

static Expansion expandMultinomial(MultinomialOp op, Emitter &emit) {
  auto [logits, u] = promoteOperands<2>(op, emit);
  Tensor peak = reduceMax(logits, Axes::only(1));
  Tensor weight = exp(logits - peak);
  weight = select(equal(logits, peak), 1, weight);
  Tensor mark = exactly(logits.getSize(0), u);
  mark = insertAxis(mark * reduceSum(weight, Axes::only(1)), 2);
  Tensor before = accumulate(Combiner::Sum, weight, 1, /*exclusive=*/true, /*reverse=*/false);
  before = insertAxis(select(weight > 0, before, std::nan("")), 1);
  Tensor place = indexAlong(logits, 1, getCounterType(emit, logits.getSize(1)));
  Tensor drawn = reduceMax(select(before <= mark, place, 0), Axes::only(2));
  return emit.narrow(max(dropAxes(drawn, Axes::only(2)), 0));
}

void gk::addRandomExpanders(ExpanderRegistry &registry) {
  registry.add("threefry", expandRandomUniform);
  registry.add("threefry", expandRandomNormal);
  registry.add("scan", expandMultinomial);
}

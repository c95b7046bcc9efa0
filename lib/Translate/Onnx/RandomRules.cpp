// The rules for ops that draw random numbers.

#include "Rules.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/RandomOps.h"

#include <bit>

using mlir::Type;

namespace gk::onnx_import {

/// The bits of `seed` as an f64. A node without one has its own number, which no such bits are but
/// those of the seed 0. In a loop, each trip has a seed of its own.
static Tensor getSeed(Node &op) {
  int64_t seed = op.has("seed") ? std::bit_cast<int64_t>(op.getReal("seed")) : op.number + 1;
  Tensor own = op.emit.scalar(seed, op.getIntegerType(64));
  return op.trip ? own ^ op.trip : own;
}

static Type getDtype(Node &op, Type fallback) {
  return op.has("dtype") ? op.getTypeAttribute("dtype") : fallback;
}

static Tensor getBlankOfShape(Node &op) {
  return op.emit.fill(0, op.emit.getOpBuilder().getF32Type(), Sizes(ShapeRef(op.getInts("shape"))));
}

static Results drawUniform(Node &op, Tensor like) {
  return op.create<RandomUniformOp>(getDtype(op, like.getElementType()), like, getSeed(op),
                                    op.getReal("low", 0), op.getReal("high", 1));
}

static Results drawNormal(Node &op, Tensor like) {
  return op.create<RandomNormalOp>(getDtype(op, like.getElementType()), like, getSeed(op),
                                   op.getReal("mean", 0), op.getReal("scale", 1));
}

/// Numbers in [0, 1), in f32 at least.
static Tensor drawFractions(Node &op, Tensor like) {
  like = op.emit.widen(like.getValue());
  return op.create<RandomUniformOp>(like.getElementType(), like, getSeed(op), 0.0, 1.0).front();
}

static Results importBernoulli(Node &op) {
  Tensor probability = op.emit.widen(op[0].getValue());
  return cast(drawFractions(op, probability) < probability, getDtype(op, op.getElementType()));
}

static Results importMultinomial(Node &op) {
  int64_t samples = op.getInt("sample_size", 1);
  if (samples < 0)
    return op.refuse("'sample_size' is {0}, but must not be negative", samples);
  Tensor like = op.emit.fill(0, op.getElementType(), {op[0].getSize(0), samples});
  return op.create<MultinomialOp>(getDtype(op, op.getIntegerType(32)), op[0],
                                  drawFractions(op, like));
}

static Results importDropout(Node &op) {
  Type mask = op.opset < 10 ? op.getElementType() : op.getIntegerType(1);
  double ratio = isTraining(op) ? op.getReal("ratio", 0.5) : 0;
  op.ignore({"ratio", "seed"});
  if (ratio == 0)
    return {op[0], op.emit.fill(1, mask, op[0].getSizes())};
  if (std::isnan(ratio) || ratio < 0 || ratio >= 1)
    return op.refuse("'ratio' is {0}, but must lie in [0, 1)", ratio);
  Results results = op.create<DropoutOp>({op.getElementType(), op.getElementType()}, op[0],
                                         drawFractions(op, op[0]), 1 - ratio);
  return {results[0], cast(results[1], mask)};
}

// clang-format off
static const Rule randomRules[] = {
  {"Bernoulli", "input", importBernoulli},
  {"Dropout", "data ratio? training_mode?", importDropout, "`training_mode` is static, and so is `ratio` in training"},
  {"Multinomial", "input", importMultinomial},
  {"RandomNormal", "", RULE(drawNormal(op, getBlankOfShape(op)))},
  {"RandomNormalLike", "input", RULE(drawNormal(op, op[0]))},
  {"RandomUniform", "", RULE(drawUniform(op, getBlankOfShape(op)))},
  {"RandomUniformLike", "input", RULE(drawUniform(op, op[0]))},
};
// clang-format on

llvm::ArrayRef<Rule> getRandomRules() { return randomRules; }

} // namespace gk::onnx_import

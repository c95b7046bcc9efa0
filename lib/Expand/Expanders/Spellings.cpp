// The ways in which frameworks write composites, beside those of the expanders, and an example of
// each composite that has attributes or several operands. Recognition looks for them.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/NormOps.h"

using namespace gk;

//===----------------------------------------------------------------------===//
// Activations
//===----------------------------------------------------------------------===//

static Expansion spellHardSigmoidByRelu6(HardSigmoidOp op, Emitter &emit) {
  if (op.getSlope() != 1.0 / 6 || op.getOffset() != 0.5)
    return emit.decline("it has another slope or offset");
  return emit.narrow(clamp(emit.widen(op.getInput()) + 3, 0, 6) / 6);
}

static Expansion spellGelu(GeluOp op, Emitter &emit) {
  if (!isPlain(op) || !op.getApproximate())
    return emit.decline("it is not the plain approximation");
  Tensor x = emit.widen(op.getInput());
  Tensor step = tanh((x + pow(x, 3) * 0.044715) * (geluLinear / 2));
  return emit.narrow((1 + step) * x / 2);
}

//===----------------------------------------------------------------------===//
// The polynomials that StableHLO, and so JAX, writes for f32 and narrower types
//===----------------------------------------------------------------------===//

/// The coefficient of the highest power comes first.
static Tensor horner(Tensor x, llvm::ArrayRef<double> coefficients) {
  Tensor sum = x * coefficients[0] + coefficients[1];
  for (double coefficient : coefficients.drop_front(2))
    sum = sum * x + coefficient;
  return sum;
}

static Expansion spellErf(ErfOp op, Emitter &emit) {
  if (mlir::getElementTypeOrSelf(op.getType()).isF64())
    return emit.decline("it has too few digits for f64");
  Tensor x = clamp(emit.widen(op.getInput()), -4, 4), square = x * x;
  Tensor odd = x * horner(square, {-2.72614237e-10, 2.77068146e-8, -2.10102394e-6, -5.69250624e-5,
                                   -7.34990637e-4, -2.9546e-3, -1.60960332e-2});
  Tensor even = horner(
      square, {-1.45660715e-5, -2.13374049e-4, -1.68282702e-3, -7.37332925e-3, -1.42647391e-2});
  return emit.narrow(clamp(odd / even, -1, 1));
}

static Expansion spellErfc(ErfcOp op, Emitter &emit) {
  if (mlir::getElementTypeOrSelf(op.getType()).isF64())
    return emit.decline("it has too few digits for f64");
  Tensor x = emit.widen(op.getInput()), size = abs(x), square = x * x, exponent = -square;
  Tensor inverse = 1 / square;
  Tensor centre = 1 - x * horner(square, {7.85386146e-5, -8.0101937e-4, 5.18832775e-3,
                                          -2.68538129e-2, 0.112835854, -0.37612626, 1.12837911});
  Tensor near = horner(inverse, {0.0232682, -0.138703942, 0.368742466, -0.582473278, 0.621000468,
                                 -0.494451523, 0.340488, -0.274112701, 0.563825965});
  Tensor far = horner(inverse, {-10.477664, 12.9772, -7.49551868, 2.92101908, -1.01526523,
                                0.42184633, -0.282076746, 0.564189494});
  Tensor tail = select(size < 2, near, far) / size;
  tail = tail * exp(exponent);
  tail = select(exponent < -88.7228394, 0, tail);
  Tensor mirrored = 2 - tail;
  tail = select(x < 0, mirrored, tail);
  return emit.narrow(select(size < 1, centre, tail));
}

//===----------------------------------------------------------------------===//
// Layer norm
//===----------------------------------------------------------------------===//

namespace {
enum class Variance : uint8_t {
  /// mean((x - mean)^2).
  Centred,
  /// mean(x^2) - mean^2.
  OfSquares,
  /// The same, or 0 if that is more, as Flax has it.
  Clamped
};
} // namespace

/// TensorFlow multiplies out the mean.
template <Variance form, bool isMultipliedOut>
static Expansion spellLayerNorm(LayerNormOp op, Emitter &emit) {
  auto [x, gamma, beta] = promoteOperands<3>(op, emit);
  Axes axes = Axes::startingAt(op.getAxis());
  Tensor mean = reduceMean(x, axes), centred = x - mean;
  Tensor variance = reduceMean(pow(form == Variance::Centred ? centred : x, 2), axes);
  if (form != Variance::Centred)
    variance = variance - mean * mean;
  if (form == Variance::Clamped)
    variance = max(variance, 0);
  Tensor scale = rsqrt(variance + op.getEpsilon()) * gamma;
  Tensor y = (isMultipliedOut ? x : centred) * scale;
  if (isMultipliedOut)
    y = y - mean * scale;
  return emit.narrow({beta ? y + beta : y, mean, variance});
}

//===----------------------------------------------------------------------===//
// Rotary embedding
//===----------------------------------------------------------------------===//

// x cos + (-b, a) sin, with tables as wide as x.
static Expansion spellRotaryByHalves(RotaryEmbeddingOp op, Emitter &emit) {
  auto [x, cos, sin] = promoteOperands<3>(op, emit);
  Size pairs = cos.getSize(-1);
  if (op.getPositions() || !x.getSize(-1).isKnownToEqual(2 * pairs))
    return emit.decline("it has positions, or features that stay");
  int64_t axis = op.getInterleaved() ? -1 : -2;
  Tensor both = splitAxis(x, 3, op.getInterleaved() ? Sizes{pairs, 2} : Sizes{2, pairs});
  auto spread = [&](Tensor table) {
    table = broadcastTo(table, {x.getSize(0), x.getSize(3 - op.getHeadAxis()), pairs});
    return insertAxis(insertAxis(table, op.getHeadAxis()), axis);
  };
  Tensor turned = concat({-sliceAxis(both, axis, 1, 1), sliceAxis(both, axis, 0, 1)}, axis);
  Tensor straight = both * spread(cos);
  return emit.narrow(joinAxes(straight + turned * spread(sin), 3, 5));
}

//===----------------------------------------------------------------------===//
// Examples
//===----------------------------------------------------------------------===//

static void addExamples(ExpanderRegistry &registry) {
  std::string x = "4x6xf32", weight = "6xf32", scalar = "f32", axes = "axes = array<i64: -1>";
  auto unary = [&](llvm::StringRef op, std::string attributes,
                   std::vector<std::string> unknowns = {}) {
    registry.addExample(op, {{x}, {x}, std::move(attributes), std::move(unknowns)});
  };
  for (std::string care : {"", "gk.plain"}) {
    for (llvm::StringRef op : {"gk.silu", "gk.mish", "gk.hard_swish", "gk.gelu"})
      unary(op, care);
    unary("gk.gelu", care.empty() ? "approximate" : "approximate, " + care);
    unary("gk.swish", care, {"alpha"});
  }
  unary("gk.hard_sigmoid", "");
  unary("gk.hard_sigmoid", "", {"slope", "offset"});

  unary("gk.celu", "", {"alpha"});
  unary("gk.thresholded_relu", "", {"threshold"});
  unary("gk.shrink", "", {"threshold", "bias"});
  unary("gk.softmax", axes);
  unary("gk.log_softmax", axes);
  unary("gk.standardize", axes, {"epsilon"});
  unary("gk.lp_normalize", axes + ", p = 2.0");
  for (llvm::StringRef op : {"gk.mean", "gk.square_sum", "gk.log_sum_exp", "gk.lp_norm"}) {
    registry.addExample(op, {{x}, {"4x1xf32"}, axes + ", keep_dims"});
    registry.addExample(op, {{x}, {"4xf32"}, axes});
  }
  unary("gk.erf", "");
  unary("gk.erfc", "");
  for (llvm::StringRef op : {"gk.leaky_relu", "gk.elu"})
    registry.addExample(op, {{x, x}, {x}});
  for (llvm::StringRef op : {"gk.is_nan", "gk.is_inf"})
    registry.addExample(op, {{x}, {"4x6xi1"}});
  registry.addExample("gk.squared_difference", {{x, x}, {x}});
  registry.addExample("gk.clip",
                      {{x, scalar, scalar}, {x}, "operandSegmentSizes = array<i32: 1, 1, 1>"});

  std::string row = "4x1xf32";
  registry.addExample("gk.rms_norm", {{x, weight}, {x, row}, "axis = -1", {"epsilon"}});
  registry.addExample("gk.layer_norm", {{x, weight}, {x, row, row}, "axis = -1", {"epsilon"}});
  registry.addExample("gk.layer_norm",
                      {{x, weight, weight}, {x, row, row}, "axis = -1", {"epsilon"}});

  std::string table = "2x5x4xf32";
  for (auto [input, layout] :
       {std::pair("2x3x5x8xf32", "head_axis = 1"), {"2x5x3x8xf32", "head_axis = 2"}})
    for (std::string pairing : {"", ", interleaved"})
      registry.addExample("gk.rotary_embedding",
                          {{input, table, table}, {input}, layout + pairing});

  Example attention{.operands = {"2x6x4x7xf32", "2x3x5x7xf32", "2x3x5x8xf32"},
                    .results = {"2x6x4x8xf32"},
                    .attributes = "operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>",
                    .unknowns = {"scale"},
                    .firstBroadcast = 3};
  registry.addExample("gk.attention", attention);
}

void gk::addSpellings(ExpanderRegistry &registry) {
  registry.addSpelling("relu6", spellHardSigmoidByRelu6);
  registry.addSpelling("textbook", spellGelu);
  registry.addSpelling("textbook", spellLayerNorm<Variance::Centred, false>);
  registry.addSpelling("squares", spellLayerNorm<Variance::OfSquares, false>);
  registry.addSpelling("flax", spellLayerNorm<Variance::Clamped, false>);
  registry.addSpelling("tensorflow", spellLayerNorm<Variance::Centred, true>);
  registry.addSpelling("keras", spellLayerNorm<Variance::OfSquares, true>);
  registry.addSpelling("stablehlo", spellErf);
  registry.addSpelling("stablehlo", spellErfc);
  registry.addSpelling("halves", spellRotaryByHalves);
  addExamples(registry);
}

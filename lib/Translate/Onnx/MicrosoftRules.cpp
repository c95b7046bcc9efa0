// The ops that ONNX Runtime's optimisers leave in a model. Each fuses some standard ones.

#include "MicrosoftAttention.h"
#include "MicrosoftOperands.h"
#include "Rules.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/NormOps.h"
#include "gk/Dialect/QuantOps.h"

using mlir::ArrayRef;
using mlir::StringRef;
using mlir::Type;

namespace gk::onnx_import {

/// `x` plus the operand `bias`, if there is one, in f32 at least.
static Tensor addBias(Node &op, Tensor x) {
  Tensor bias = getSized(op, "bias", x.getSize(-1));
  x = widen(x);
  return bias ? x + widen(bias) : x;
}

static Results importBiasGelu(Node &op, bool isApproximate) {
  Tensor x = addBias(op, op[0]);
  return cast(op.create<GeluOp>(x.getElementType(), x, isApproximate).front(), op.getElementType());
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

static Results importSimplifiedNorm(Node &op) {
  Type stash = op.getStashType();
  Tensor x = stash.isF64() ? cast(op[0], stash) : op[0];
  return op.create<RmsNormOp>({op[1].getElementType(), stash}, x, op[1], op.getInt("axis", -1),
                              op.getReal("epsilon", 1e-5));
}

/// `x`, which comes from the operand `name`, as real numbers if that operand has a scale.
static Tensor toReals(Node &op, StringRef name, Tensor x) {
  std::string scale = (name + "_scale").str(), zero = (name + "_zero_point").str();
  if (!op.has(scale))
    return x;
  auto getScalar = [&](StringRef part) {
    return op.has(part) ? reshape(op.getOperand(part), {}) : Tensor();
  };
  Tensor unit = getScalar(scale);
  return op.create<DequantizeOp>(unit.getElementType(), x, unit, getScalar(zero)).front();
}

/// The normalised rows of `x`, with their means and the reciprocals of their deviations.
static Results normalizeRows(Node &op, Tensor x, bool isCentred) {
  Tensor gamma = getSized(op, "gamma", x.getSize(-1)), beta = getSized(op, "beta", x.getSize(-1));
  gamma = toReals(op, "gamma", gamma);
  beta = toReals(op, "beta", beta);
  Type element = gamma.getElementType(), f32 = op.emit.getOpBuilder().getF32Type();
  double epsilon = op.getReal("epsilon", 1e-12);
  if (!isCentred) {
    Results y = op.create<RmsNormOp>({element, f32}, x, gamma, int64_t{-1}, epsilon);
    return {y[0], op.emit.fill(0, f32, y[1].getSizes()), y[1]};
  }
  Results y = op.create<LayerNormOp>({element, f32, f32}, x, gamma, beta, int64_t{-1}, epsilon);
  return {y[0], y[1], rsqrt(y[2] + epsilon)};
}

static Results importSkipNorm(Node &op, bool isCentred) {
  Tensor skip = broadcastTo(widen(op[1]), op[0].getSizes());
  Tensor sum = addBias(op, widen(op[0]) + skip);
  Results y = normalizeRows(op, sum, isCentred);
  y.push_back(cast(sum, op.getElementType()));
  return y;
}

static Results importEmbedNorm(Node &op) {
  if (op.has("segment_ids") != op.has("segment_embedding"))
    return op.refuse("needs both segment_ids and segment_embedding, or neither");
  // It only tells shape inference whether mask_index is there.
  op.ignore({"mask_index_type"});
  Type i32 = op.getIntegerType(32);
  Tensor words = getSized(op, "input_ids", {-1, -1});
  Sizes sizes = words.getSizes();
  Size width = op[2].getSize(-1);
  auto embed = [&](StringRef name, Tensor ids) {
    Tensor table = getSized(op, name, {-1, width});
    return widen(toReals(op, name, gather(table, requireWithin(op, ids, table.getSize(0)), 0)));
  };
  Tensor places = getSized(op, "position_ids", {-1, sizes[1]}),
         sum = embed("word_embedding", words);
  Tensor placed = embed("position_embedding", places ? places : op.emit.iota(i32, sizes[1], 0));
  sum = sum + broadcastTo(placed, sum.getSizes());
  if (Tensor segments = getSized(op, "segment_ids", sizes))
    sum = sum + embed("segment_embedding", segments);
  Tensor mask = getSized(op, "mask", sizes);
  Tensor lengths = mask ? reduceAxes(Combiner::Sum, cast(equal(mask, 1), i32), Axes::only(1), false)
                        : op.emit.fill(0, i32, sizes[0]);
  Tensor y = normalizeRows(op, sum, /*isCentred=*/true).front();
  return {y, lengths, cast(sum, y.getElementType())};
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static Results importFusedMatMul(Node &op) {
  // A vector is a matrix of one row on the left, and of one column on the right, whatever the
  // flags.
  auto getMatrices = [&](Tensor x, StringRef batchFlag, StringRef flag, int64_t newAxis) {
    bool movesRows = op.getFlag(batchFlag), isTransposed = op.getFlag(flag);
    if (movesRows && x.getRank() < 3)
      op.refuse("'{0}' needs a batch axis, but the shape is {1}", batchFlag,
                formatShape(x.getShape()));
    if (x.getRank() == 1)
      return insertAxis(x, newAxis);
    for (int64_t axis = 0; movesRows && axis < x.getRank() - 2; ++axis)
      x = swapAxes(x, axis, axis + 1);
    return isTransposed ? swapAxes(x, -2, -1) : x;
  };
  Tensor a = getMatrices(op[0], "transBatchA", "transA", 0),
         b = getMatrices(op[1], "transBatchB", "transB", 1);
  Tensor y = op.create<DenseOp>(widen(a).getElementType(), a, b, Tensor(), false, false).front();
  y = op[0].getRank() == 1 ? dropAxes(y, Axes::only(-2)) : y;
  y = op[1].getRank() == 1 ? dropAxes(y, Axes::only(-1)) : y;
  return cast(y * op.getReal("alpha", 1), op.getElementType());
}

/// Applies the op that `activation` names. `parameters` are that op's attributes, in their order.
static Results activate(Node &op, Tensor x, ArrayRef<double> parameters) {
  StringRef name = op.getString("activation", "");
  Type element = x.getElementType();
  auto is = [&](StringRef known, size_t count) {
    if (name == known && parameters.size() != count)
      op.refuse("the activation {0} takes {1} parameters, but has {2}", quote(name), count,
                parameters.size());
    return name == known && !op.hasFailed();
  };
  auto getScalar = [&](size_t at) { return op.emit.scalar(parameters[at], element); };
  if (is("", 0))
    return x;
  if (is("Relu", 0))
    return op.create<ReluOp>(element, x);
  if (is("Tanh", 0))
    return tanh(x);
  if (is("Sigmoid", 0))
    return op.create<SigmoidOp>(element, x);
  if (is("HardSwish", 0))
    return op.create<HardSwishOp>(element, x);
  if (is("LeakyRelu", 1))
    return op.create<LeakyReluOp>(element, x, getScalar(0));
  if (is("HardSigmoid", 2))
    return op.create<HardSigmoidOp>(element, x, parameters[0], parameters[1]);
  if (is("Clip", 2)) {
    Tensor low = getScalar(0), high = getScalar(1);
    return op.create<ClipOp>(element, x, low, high);
  }
  return op.refuse("the activation {0} is not supported", quote(name));
}

static Results importFusedConv(Node &op) {
  Results y = findRule("Conv")->apply(op);
  if (op.hasFailed())
    return {};
  Tensor addend = getSized(op, "Z", y.front().getSizes());
  llvm::SmallVector<double> parameters;
  if (op.has("activation_params"))
    parameters = op.getReals("activation_params");
  return activate(op, addend ? y.front() + addend : y.front(), parameters);
}

static Results importFusedGemm(Node &op) {
  Results y = findRule("Gemm")->apply(op);
  llvm::SmallVector<double> parameters;
  for (StringRef name : {"activation_alpha", "activation_beta"})
    if (op.has(name))
      parameters.push_back(op.getReal(name));
  return op.hasFailed() ? Results() : activate(op, y.front(), parameters);
}

// clang-format off
static const Rule microsoftRules[] = {
  {"SimplifiedLayerNormalization", "X scale", importSimplifiedNorm, "ONNX Runtime's own, though in the standard domain"},
  {"com.microsoft.Attention", "input weights bias? mask_index? past? attention_bias? past_sequence_length?",
   importProjectedAttention, "No `do_rotary`, shared buffer or mask of rank 4"},
  {"com.microsoft.BiasGelu", "A bias", RULE(importBiasGelu(op, /*isApproximate=*/false))},
  {"com.microsoft.EmbedLayerNormalization",
   "input_ids segment_ids? word_embedding position_embedding segment_embedding? gamma beta mask? position_ids?",
   importEmbedNorm},
  {"com.microsoft.FastGelu", "X bias?", RULE(importBiasGelu(op, /*isApproximate=*/true))},
  {"com.microsoft.FusedConv", "X W B? Z?", importFusedConv,
   "With Relu, LeakyRelu, Clip, Tanh, Sigmoid, HardSigmoid or HardSwish"},
  {"com.microsoft.FusedGemm", "A B C?", importFusedGemm, "With the activations of FusedConv"},
  {"com.microsoft.FusedMatMul", "A B", importFusedMatMul},
  {"com.microsoft.Gelu", "X", RULE(function<GeluOp>(op, /*approximate=*/false))},
  {"com.microsoft.GroupQueryAttention",
   "query key? value? past_key? past_value? seqlens_k total_sequence_length cos_cache? sin_cache? position_ids? "
   "attention_bias? head_sink? k_scale? v_scale? q_norm_weight? k_norm_weight? query_seqlens?",
   importGroupQueryAttention,
   "`total_sequence_length` is a size. No input after `head_sink`, `qk_output`, or cache that is quantised or slides"},
  {"com.microsoft.MultiHeadAttention",
   "query key? value? bias? key_padding_mask? attention_bias? past_key? past_value? past_sequence_length? cache_indirection?",
   importMultiHeadAttention, "No packed inputs or shared buffer"},
  {"com.microsoft.QEmbedLayerNormalization",
   "input_ids segment_ids? word_embedding position_embedding segment_embedding? gamma beta mask? word_embedding_scale "
   "position_embedding_scale segment_embedding_scale? gamma_scale beta_scale word_embedding_zero_point "
   "position_embedding_zero_point segment_embedding_zero_point? gamma_zero_point beta_zero_point", importEmbedNorm},
  {"com.microsoft.QuickGelu", "X", RULE(function<SwishOp>(op, op.getReal("alpha", 1.702F)))},
  {"com.microsoft.RotaryEmbedding", "input position_ids cos_cache sin_cache", importMicrosoftRotary,
   "The caches have a column for each rotated pair. No `is_packed_batching`"},
  {"com.microsoft.SkipLayerNormalization", "input skip gamma beta? bias?", RULE(importSkipNorm(op, /*isCentred=*/true))},
  {"com.microsoft.SkipSimplifiedLayerNormalization", "input skip gamma bias?", RULE(importSkipNorm(op, /*isCentred=*/false))},
};
// clang-format on

ArrayRef<Rule> getMicrosoftRules() { return microsoftRules; }

} // namespace gk::onnx_import

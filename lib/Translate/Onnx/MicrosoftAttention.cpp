// Brings heads, caches and masks into the form that gk.attention and gk.rotary_embedding take.

#include "MicrosoftAttention.h"

#include "MicrosoftOperands.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/LayoutOps.h"

#include <cmath>

using mlir::ArrayRef;
using mlir::StringRef;
using mlir::Type;

namespace gk::onnx_import {

namespace {
/// Each is (B, heads, length, features).
struct Heads {
  Tensor query, key, value;
};
} // namespace

/// (B, S, H * D) as (B, H, S, D).
static Tensor toHeads(Tensor x, Size count) {
  if (int64_t width = x.getSize(2).getStatic(), parts = count.getStatic();
      width > 0 && parts > 0 && width % parts != 0)
    x.getBuilder().fail(llvm::formatv("{0} heads do not divide {1} features", parts, width));
  return swapAxes(reshape(x, {x.getSize(0), x.getSize(1), count, x.getSize(2) / count}), 1, 2);
}

static Tensor fromHeads(Tensor x) {
  return reshape(swapAxes(x, 1, 2), {x.getSize(0), x.getSize(2), x.getSize(1) * x.getSize(3)});
}

/// Cuts the last axis into parts of these sizes, which must fill it.
static Heads cutInThree(Tensor x, Size query, Size key, Size value) {
  Sizes sizes = x.getSizes();
  sizes.back() = x.getBuilder().sameSize(sizes.back(), query + key + value);
  x = reshape(x, sizes);
  return {sliceAxis(x, -1, 0, query), sliceAxis(x, -1, query, key),
          sliceAxis(x, -1, query + key, value)};
}

/// The result as (B, S, H * D), and the masked scores if they are wanted. `past` is that of a
/// causal mask.
static Results attend(Node &op, const Heads &heads, Tensor mask, std::optional<Size> past,
                      double softcap = 0, bool givesScores = false) {
  if (op.hasFailed())
    return {};
  double scale = op.getReal("scale", 0);
  mlir::FloatAttr given = scale == 0 ? nullptr : op.emit.getOpBuilder().getF64FloatAttr(scale);
  mlir::Value cached = past && past->getStatic() != 0 ? op.emit.materialize(*past) : nullptr;
  Results y = op.create<AttentionOp>(
      llvm::SmallVector<Type>(givesScores ? 2 : 1, heads.query.getElementType()), heads.query,
      heads.key, heads.value, mask, cached, past.has_value(), given, softcap,
      int64_t{givesScores ? 1 : 0});
  y.front() = fromHeads(y.front());
  return y;
}

//===----------------------------------------------------------------------===//
// Attention and MultiHeadAttention
//===----------------------------------------------------------------------===//

/// Which keys are not padding, in a shape that broadcasts to the scores.
static Tensor findUnpadded(Node &op, StringRef name, Size batch, Size keys) {
  Tensor mask = op.getOperand(name);
  if (!mask.getElementType().isInteger() || mask.getRank() < 1 || mask.getRank() > 3) {
    op.refuse("'{0}' must hold integers, and have rank 1, 2 or 3, but is {1}", name,
              mask.getType());
    return op.emit.scalar(1, op.getIntegerType(1));
  }
  if (mask.getRank() > 1)
    return insertAxis(mask.getRank() == 2 ? insertAxis(mask, 1) : mask, 1) > 0;
  // Each sample's end, and then perhaps each one's start. gk.gather gives 0 for those left out.
  mask = getSized(op, name, selectSize(Comparison::Eq, mask.getSize(0), batch, batch, batch * 2));
  Type i64 = op.getIntegerType(64);
  Tensor place = op.emit.iota(mask.getElementType(), keys, 0);
  Tensor sample = op.emit.iota(i64, {batch, 1, 1, 1}, 0);
  Tensor isBeforeEnd = place < gather(mask, sample, 0);
  return isBeforeEnd & (place >= gather(mask, sample + op.emit.fromSize(batch, i64), 0));
}

/// Padding only lowers a score, so a query that sees nothing else still attends to it.
static Results attendPadded(Node &op, const Heads &heads, StringRef maskName, Size past,
                            bool givesScores = false) {
  Size queries = heads.query.getSize(2), keys = heads.key.getSize(2);
  Tensor bias = op.getOperand("attention_bias");
  double filter = op.getReal("mask_filter_value", -10000);
  if (op.getOperand(maskName)) {
    Tensor isUnpadded = findUnpadded(op, maskName, heads.query.getSize(0), keys);
    Tensor penalty =
        select(isUnpadded, 0, op.emit.scalar(filter, widen(heads.query).getElementType()));
    bias = bias ? widen(bias) + penalty : penalty;
  }
  // A single query sees every key, even if several are new.
  std::optional<Size> causal;
  if (op.getFlag("unidirectional") && queries.getStatic() != 1)
    causal = selectSize(Comparison::Eq, queries, 1, keys, past);
  return attend(op, heads, bias, causal, /*softcap=*/0, givesScores);
}

Results attendProjected(Node &op, Tensor projected) {
  refuseOptions(op, {"do_rotary", "past_present_share_buffer", "past_sequence_length"});
  op.ignore({"rotary_embedding_dim"});
  int64_t count = getCount(op, "num_heads");
  Sizes widths = op.has("qkv_hidden_sizes") ? op.getSizes("qkv_hidden_sizes")
                                            : Sizes(3, projected.getSize(2) / 3);
  if (widths.size() != 3)
    return op.refuse("'qkv_hidden_sizes' has {0} entries, but needs 3", widths.size());
  if (op.hasFailed())
    return {};
  Heads heads = cutInThree(projected, widths[0], widths[1], widths[2]);
  heads = {toHeads(heads.query, count), toHeads(heads.key, count), toHeads(heads.value, count)};
  Tensor past = getSized(op, "past", {2, projected.getSize(0), count, -1, heads.key.getSize(3)});
  if (past)
    for (auto [half, part] : llvm::enumerate(std::array{&heads.key, &heads.value}))
      *part = concat(
          {dropAxes(sliceAxis(past, 0, static_cast<int64_t>(half), 1), Axes::only(0)), *part}, 2);
  Results y = attendPadded(op, heads, "mask_index", past ? past.getSize(3) : 0);
  if (op.resultCount > 1 && !op.hasFailed())
    y.append(op.create<StackOp>(projected.getElementType(),
                                Node::getValues({heads.key, heads.value}), int64_t{0}));
  return y;
}

Results importProjectedAttention(Node &op) {
  Tensor x = getSized(op, "input", {-1, -1, -1}),
         weights = getSized(op, "weights", {x.getSize(2), -1});
  Tensor bias = getSized(op, "bias", weights.getSize(1));
  return attendProjected(
      op, op.create<DenseOp>(op.getElementType(), x, weights, bias, false, false).front());
}

/// past_key and past_value, which hold heads like those of `heads`. Both may be null.
static std::array<Tensor, 2> getPast(Node &op, const Heads &heads) {
  if (op.has("past_key") != op.has("past_value")) {
    op.refuse("needs both past_key and past_value, or neither");
    return {};
  }
  auto get = [&](StringRef name, Tensor like, Size length) {
    return getSized(op, name, {like.getSize(0), like.getSize(1), length, like.getSize(3)});
  };
  Tensor key = get("past_key", heads.key, -1);
  return {key, get("past_value", heads.value, key ? key.getSize(2) : -1)};
}

Results importMultiHeadAttention(Node &op) {
  refuseOptions(op, {"past_sequence_length", "cache_indirection"});
  int64_t count = getCount(op, "num_heads");
  if (!op[1] || !op[2])
    return op.refuse("packed queries, keys and values are not supported");
  // Cross attention may pass a cache, whose heads are split and have their bias already.
  bool isCached = op[1].getRank() == 4;
  Tensor query = getSized(op, "query", {-1, -1, -1});
  Size batch = query.getSize(0), width = query.getSize(2);
  Tensor key = getSized(
      op, "key", isCached ? Sizes{batch, count, -1, width / count} : Sizes{batch, -1, width});
  Tensor value = getSized(op, "value",
                          isCached ? Sizes{batch, count, key.getSize(2), -1}
                                   : Sizes{batch, key.getSize(1), -1});
  Heads biases;
  if (Tensor bias = getSized(op, "bias", Size(-1)))
    biases = cutInThree(bias, width, width, value.getSize(-1) * (isCached ? count : 1));
  auto prepare = [&](Tensor x, Tensor bias) { return toHeads(bias ? x + bias : x, count); };
  Heads heads{prepare(query, biases.query), isCached ? key : prepare(key, biases.key),
              isCached ? value : prepare(value, biases.value)};
  auto [pastKey, pastValue] = getPast(op, heads);
  if (pastKey)
    heads = {heads.query, concat({pastKey, heads.key}, 2), concat({pastValue, heads.value}, 2)};
  Results y = attendPadded(op, heads, "key_padding_mask", pastKey ? pastKey.getSize(2) : 0,
                           op.resultCount > 3);
  if (!op.hasFailed())
    y.insert(y.begin() + 1, {heads.key, heads.value});
  return y;
}

//===----------------------------------------------------------------------===//
// RotaryEmbedding and GroupQueryAttention
//===----------------------------------------------------------------------===//

/// Rotates (B, H, S, D) by the rows of the node's caches that `positions` picks.
static Tensor rotateHeads(Node &op, Tensor x, Tensor positions, bool isInterleaved,
                          Size pairs = -1) {
  Tensor cosines = getSized(op, "cos_cache", {-1, pairs});
  Tensor sines = getSized(op, "sin_cache", cosines.getSizes());
  positions = requireWithin(op, positions, cosines.getSize(0));
  return op
      .create<RotaryEmbeddingOp>(x.getElementType(), x, cosines, sines, positions, int64_t{1},
                                 isInterleaved)
      .front();
}

Results importMicrosoftRotary(Node &op) {
  refuseOptions(op, {"is_packed_batching"});
  // It is meant for extending the caches, which ONNX Runtime does not do.
  op.ignore({"scale"});
  int64_t rotated = op.getInt("rotary_embedding_dim", 0);
  if (rotated < 0 || rotated % 2 != 0)
    return op.refuse("'rotary_embedding_dim' is {0}, but must be even, and 0 or more", rotated);
  bool isFlat = op[0].getRank() != 4, hasCount = op.getInt("num_heads", 0) != 0;
  if (rotated > 0 && isFlat && !hasCount)
    return op.refuse("'rotary_embedding_dim' needs 'num_heads'");
  Size count = hasCount ? getCount(op, "num_heads") : -1;
  Tensor x = getSized(op, "input", isFlat ? Sizes(3, -1) : Sizes{-1, count, -1, -1});
  if (isFlat)
    x = toHeads(x, hasCount ? count : x.getSize(2) / (op[2].getSize(-1) * 2));
  // One number is the position of the first token.
  Tensor positions = op[1];
  if (positions.getRank() < 2 && positions.getElementType().isInteger())
    positions = op.emit.iota(positions.getElementType(), x.getSize(2), 0) + reshape(positions, {});
  Tensor y = rotateHeads(op, x, positions, op.getFlag("interleaved"),
                         (rotated > 0 ? rotated : x.getSize(3)) / 2);
  return isFlat ? fromHeads(y) : y;
}

static Heads getGroupedHeads(Node &op) {
  int64_t count = getCount(op, "num_heads"), groups = getCount(op, "kv_num_heads");
  Heads flat{getSized(op, "query", {-1, -1, -1})};
  Sizes sizes = flat.query.getSizes();
  Size features = sizes[2] / (op[1] ? count : count + 2 * groups);
  sizes[2] = features * groups;
  if (op[1] && op[2])
    flat = {flat.query, getSized(op, "key", sizes), getSized(op, "value", sizes)};
  else
    flat = cutInThree(flat.query, features * count, sizes[2], sizes[2]);
  return {toHeads(flat.query, count), toHeads(flat.key, groups), toHeads(flat.value, groups)};
}

/// A cache of `capacity` rows. Each sample keeps its `starts` first rows of `past`, which may be
/// null. Its rows of `fresh` follow, and then zeros.
static Tensor writeCache(Node &op, Tensor past, Tensor fresh, Tensor starts, Size capacity) {
  Type i64 = op.getIntegerType(64);
  Size batch = fresh.getSize(0), length = fresh.getSize(2);
  Tensor place = op.emit.iota(i64, capacity, 0), count = op.emit.fromSize(length, i64);
  Tensor token = place - starts, row = op.emit.iota(i64, {batch, 1}, 0) * count + token;
  Tensor rows =
      reshape(swapAxes(fresh, 1, 2), {batch * length, fresh.getSize(1), fresh.getSize(3)});
  Tensor written = swapAxes(gather(rows, select(token < count, row, -1), 0), 1, 2);
  if (!past)
    return written;
  Tensor isOld = reshape(token < 0, {batch, 1, capacity, 1});
  return select(isOld, gather(past, place, 2), written);
}

/// Adds a key and a value of 0 for the softmax to spend weight on, with each head's `sinks` as its
/// score.
static void addSink(Node &op, Heads &heads, Tensor &mask, Tensor sinks) {
  Type wide = sinks.getElementType();
  if (mask.getElementType().isInteger())
    mask = select(mask, 0, op.emit.scalar(-HUGE_VAL, wide));
  Sizes sizes = heads.query.getSizes();
  sizes.back() = heads.key.getSize(2);
  mask = broadcastTo(cast(mask, wide), sizes);
  sizes.back() = 1;
  mask = concat({mask, broadcastTo(reshapeInferring(sinks, {-1, 1, 1}), sizes)}, 3);
  for (Tensor *part : {&heads.key, &heads.value})
    *part = pad(*part, 0, Shape(4, 0), {0, 0, 1, 0});
}

/// Which keys each query sees, as (B, 1, S, capacity), or with a bias their scores' addends.
static Tensor getGroupedMask(Node &op, Tensor positions, Tensor lengths, Size total,
                             Size capacity) {
  int64_t window = op.getInt("local_window_size", -1);
  bool isCausal = op.getFlag("causal", true);
  if (window != -1 && (window < 1 || !isCausal))
    op.refuse("'local_window_size' is {0}, but must be -1, or positive in causal attention",
              window);
  Tensor ends = isCausal ? min(positions + 1, lengths) : lengths;
  ends = insertAxis(insertAxis(ends, 1), -1);
  Tensor place = op.emit.iota(op.getIntegerType(64), capacity, 0), isVisible = place < ends;
  if (window > 0)
    isVisible = isVisible & (ends - place <= window);
  Tensor bias = getSized(op, "attention_bias", {-1, -1, -1, total});
  return bias ? select(isVisible, gather(bias, place, 3), -HUGE_VAL) : isVisible;
}

Results importGroupQueryAttention(Node &op) {
  refuseOptions(op, {"qk_output", "kv_cache_bit_width", "sliding_window_cache", "k_scale",
                     "v_scale", "q_norm_weight", "k_norm_weight", "query_seqlens"});
  for (StringRef name : {"k_quant_type", "v_quant_type"})
    if (op.getString(name, "NONE") != "NONE")
      op.refuse("'{0}' other than NONE is not supported", name);
  op.ignore({"qk_norm_epsilon"});
  if (op.has("key") != op.has("value"))
    return op.refuse("needs both key and value, or neither");
  Heads heads = getGroupedHeads(op);
  auto [pastKey, pastValue] = getPast(op, heads);
  Sizes totals = op.getSizes("total_sequence_length");
  if (op.hasFailed() || totals.size() != 1)
    return op.refuse("'total_sequence_length' must be one integer");

  // A first prompt is padded at its end. Later, a sample's new tokens are the last of its length.
  Type i64 = op.getIntegerType(64);
  Size batch = heads.query.getSize(0), length = heads.query.getSize(2), total = totals.front();
  Size cached = pastKey ? pastKey.getSize(2) : 0, capacity = max(total, cached);
  Tensor lengths =
      reshape(cast(requireWithin(op, op.getOperand("seqlens_k"), capacity), i64), {batch, 1}) + 1;
  Tensor count = op.emit.fromSize(length, i64),
         isFirst = equal(count, op.emit.fromSize(total, i64));
  Tensor starts = requireWithin(op, select(isFirst, 0, lengths - count), cached + 1);
  Tensor steps = op.emit.iota(i64, length, 0), positions = starts + steps;

  if (op.getFlag("do_rotary")) {
    if (!op.has("cos_cache") || !op.has("sin_cache"))
      return op.refuse("'do_rotary' needs cos_cache and sin_cache");
    Tensor angles = positions;
    if (Tensor ids = getSized(op, "position_ids", {batch, length})) {
      Tensor first =
          gather(reshape(cast(ids, i64), batch * length), op.emit.scalar(0, i64), 0) + steps;
      angles = select(isFirst, first, cast(ids, i64));
    }
    for (Tensor *part : {&heads.query, &heads.key})
      *part = rotateHeads(op, *part, angles, op.getFlag("rotary_interleaved"));
  }
  op.ignore({"rotary_interleaved", "cos_cache", "sin_cache", "position_ids"});
  if (op.hasFailed())
    return {};
  Heads present{heads.query, writeCache(op, pastKey, heads.key, starts, capacity),
                writeCache(op, pastValue, heads.value, starts, capacity)};

  heads = present;
  Tensor mask = getGroupedMask(op, positions, lengths, total, capacity);
  Tensor sinks = getSized(op, "head_sink", heads.query.getSize(1));
  if (op.getInt("smooth_softmax", 0) == 1 && !sinks)
    sinks = op.emit.scalar(0, op.getElementType());
  if (sinks && !op.hasFailed())
    addSink(op, heads, mask, widen(sinks));
  Results y = attend(op, heads, mask, std::nullopt, op.getReal("softcap", 0));
  y.append({present.key, present.value});
  return y;
}

} // namespace gk::onnx_import

// Brings heads, caches and masks into the form that gk.attention and gk.rotary_embedding take.

#include "TransformerRules.h"

#include "gk/Dialect/LayerOps.h"

#include <cmath>

namespace gk {

/// (B, S, H * D) as (B, S, H, D).
static Tensor splitHeads(SourceOp &op, Tensor x, llvm::StringRef count) {
  return reshapeInferring(x, {x.getSize(0), x.getSize(1), op.getInt(count), -1});
}

static Tensor joinHeads(Tensor x) {
  return reshape(x, {x.getSize(0), x.getSize(1), x.getSize(2) * x.getSize(3)});
}

/// The mask, hiding also the keys past its end.
static Tensor padMask(SourceOp &op, Size keys, OneColumn oneColumn) {
  Tensor mask = op.getOperand("attn_mask");
  if (mask && mask.getElementType().isInteger() && !mask.getElementType().isInteger(1))
    mask = cast(mask, op[0].getElementType());
  if (!mask || mask.getRank() == 0 || mask.getSize(-1).isKnownToEqual(keys))
    return mask;
  Sizes rest = mask.getSizes();
  Size width = rest.back();
  rest.back() = max(keys - width, 0);
  if (oneColumn == OneColumn::Broadcasts)
    rest.back() = selectSize(Comparison::Eq, width, 1, 0, rest.back());
  if (rest.back().getStatic() == 0)
    return mask;
  double hidden = mask.getElementType().isInteger(1) ? 0 : -HUGE_VAL;
  return concat({mask, op.emit.fill(hidden, mask.getElementType(), rest)}, -1);
}

/// `mask`, which may be null, hiding also the keys where `isVisible` is false.
static Tensor narrowMask(Tensor mask, Tensor isVisible) {
  if (!mask)
    return isVisible;
  return mask.getElementType().isInteger(1) ? mask & isVisible : select(isVisible, mask, -HUGE_VAL);
}

/// How far a query sees to one side, unless it has no bound there.
static std::optional<int64_t> getWindow(SourceOp &op, llvm::StringRef name) {
  int64_t size = op.getInt(name, -1);
  if (size < -1)
    op.refuse("'{0}' is {1}, but must be -1 or more", name, size);
  return size < 0 ? std::nullopt : std::optional(size);
}

/// The type that gives the op at least the precision that `softmax_precision` asks for.
static mlir::Type getQueryType(SourceOp &op) {
  enum : uint8_t { Float = 1, Float16 = 10, Double = 11, BFloat16 = 16 };
  int64_t precision = op.getInt("softmax_precision", Float);
  if (!llvm::is_contained<int64_t>({Float, Float16, Double, BFloat16}, precision))
    op.refuse("'softmax_precision' is {0}, which is no float type", precision);
  return precision == Double ? op.emit.getOpBuilder().getF64Type() : op[0].getElementType();
}

/// gk.attention's stage for `qk_matmul_output_mode`.
static int64_t getStage(SourceOp &op) {
  constexpr std::array<int64_t, 4> stages{0, 4, 2, 3};
  int64_t mode = op.getInt("qk_matmul_output_mode", 0);
  if (mode >= 0 && mode < std::ssize(stages))
    return stages[mode];
  op.refuse("'qk_matmul_output_mode' is {0}, but must lie in [0, 3]", mode);
  return 0;
}

/// (B, H, S, D), from that or from (B, S, H * D).
static Tensor getHeads(SourceOp &op, Tensor x, llvm::StringRef count) {
  if (x.getRank() == 3)
    return swapAxes(splitHeads(op, x, count), 1, 2);
  if (x.getRank() != 4 || !op.has(count))
    return x;
  Sizes sizes = x.getSizes();
  int64_t heads = op.getInt(count);
  if (sizes[1].isStatic() && sizes[1].getStatic() != heads)
    op.refuse("'{0}' is {1}, but the operand has {2} heads", count, heads, sizes[1].getStatic());
  sizes[1] = op.emit.sameSize(sizes[1], heads);
  return reshape(x, sizes);
}

Results importAttention(SourceOp &op, size_t resultCount, OneColumn oneColumn) {
  Tensor query = getHeads(op, op[0], "q_num_heads"), key = getHeads(op, op[1], "kv_num_heads"),
         value = getHeads(op, op[2], "kv_num_heads");
  Tensor pastKey = op.getOperand("past_key"), pastValue = op.getOperand("past_value");
  Tensor lengths = op.getOperand("nonpad_kv_seqlen");
  if (static_cast<bool>(pastKey) != static_cast<bool>(pastValue))
    return op.refuse("needs both past_key and past_value, or neither");
  if (pastKey && lengths)
    return op.refuse("takes past_key or nonpad_kv_seqlen, but not both");
  Size past = pastKey ? pastKey.getSize(2) : 0;
  if (pastKey) {
    key = concat({pastKey, key}, 2);
    value = concat({pastValue, value}, 2);
  }
  Size queries = query.getSize(2), keys = key.getSize(2);
  Tensor mask = padMask(op, keys, oneColumn);

  // With lengths, each sample's queries are its last keys. gk.attention has one offset for all.
  bool causal = op.getFlag("is_causal");
  std::optional<int64_t> left = getWindow(op, "left_window_size");
  std::optional<int64_t> right = getWindow(op, "right_window_size");
  if (lengths && std::exchange(causal, false))
    right = 0;
  if (lengths || left || right) {
    mlir::Type i64 = op.getIntegerType(64);
    Tensor place = op.emit.iota(i64, keys, 0), offset = op.emit.fromSize(past, i64);
    if (lengths) {
      lengths = reshapeInferring(cast(lengths, i64), {-1, 1, 1, 1});
      mask = narrowMask(mask, place < lengths);
      offset = lengths - op.emit.fromSize(queries, i64);
    }
    Tensor own = op.emit.iota(i64, {queries, 1}, 0) + offset;
    mask = left ? narrowMask(mask, own - place <= *left) : mask;
    mask = right ? narrowMask(mask, place - own <= *right) : mask;
  }

  mlir::FloatAttr scale =
      op.has("scale") ? op.emit.getOpBuilder().getF64FloatAttr(op.getReal("scale")) : nullptr;
  llvm::SmallVector<mlir::Type> elements(resultCount > 3 ? 2 : 1, query.getElementType());
  query = cast(query, getQueryType(op));
  mlir::Value cached = causal && pastKey ? op.emit.materialize(past) : nullptr;
  double softcap = op.getReal("softcap", 0);
  Results y = op.create<AttentionOp>(elements, query, key, value, mask, cached, causal, scale,
                                     softcap, getStage(op));
  y.front() = op[0].getRank() == 3 ? joinHeads(swapAxes(y.front(), 1, 2)) : y.front();
  y.insert(y.begin() + 1, {key, value});
  return y;
}

Results importRotaryEmbedding(SourceOp &op) {
  bool isFlat = op[0].getRank() == 3;
  Tensor x = isFlat ? splitHeads(op, op[0], "num_heads") : op[0];
  if (int64_t heads = op.getInt("num_heads", 0); !isFlat && heads != 0 && x.getRank() == 4 &&
                                                 !mlir::ShapedType::isDynamic(x.getShape()[1]) &&
                                                 heads != x.getShape()[1])
    return op.refuse("'num_heads' is {0}, but X has {1} heads", heads, x.getShape()[1]);
  int64_t rotated = op.getInt("rotary_embedding_dim", 0);
  Size pairs = (rotated == 0 ? x.getSize(-1) : rotated) / 2;
  auto getAngles = [&](Tensor cache) {
    return pairs.isStatic() ? sliceAxis(cache, -1, 0, pairs) : cache;
  };
  Tensor cosines = getAngles(op[1]), sines = getAngles(op[2]);
  Results y = op.create<RotaryEmbeddingOp>(x.getElementType(), x, cosines, sines, op[3],
                                           int64_t{isFlat ? 2 : 1}, op.getFlag("interleaved"));
  return isFlat ? joinHeads(y.front()) : y.front();
}

} // namespace gk

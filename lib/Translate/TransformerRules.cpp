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

/// The mask, hiding also the keys past its end and past each sample's length.
static Tensor completeMask(SourceOp &op, Size keys) {
  Tensor mask = op.getOperand("attn_mask");
  if (mask && mask.getElementType().isInteger() && !mask.getElementType().isInteger(1))
    mask = cast(mask, op[0].getElementType());
  double hidden = mask && mask.getElementType().isInteger(1) ? 0 : -HUGE_VAL;
  if (int64_t width = mask && mask.getRank() > 0 ? mask.getShape().back() : 0;
      width > 1 && width < keys.getStatic()) {
    Shape none(mask.getRank(), 0), high = none;
    high.back() = keys.getStatic() - width;
    mask = pad(mask, hidden, none, high);
  }
  Tensor lengths = op.getOperand("nonpad_kv_seqlen");
  if (!lengths)
    return mask;
  Tensor key = op.emit.iota(lengths.getElementType(), keys, 0);
  Tensor isPresent = key < reshapeInferring(lengths, {-1, 1, 1, 1});
  return mask ? select(isPresent, mask, hidden) : isPresent;
}

Results importAttention(SourceOp &op, size_t resultCount) {
  bool isFlat = op[0].getRank() == 3;
  auto getHeads = [&](Tensor x, llvm::StringRef count) {
    return x.getRank() == 3 ? swapAxes(splitHeads(op, x, count), 1, 2) : x;
  };
  Tensor query = getHeads(op[0], "q_num_heads"), key = getHeads(op[1], "kv_num_heads"),
         value = getHeads(op[2], "kv_num_heads");
  Tensor pastKey = op.getOperand("past_key"), pastValue = op.getOperand("past_value");
  if (static_cast<bool>(pastKey) != static_cast<bool>(pastValue))
    return op.refuse("needs both past_key and past_value, or neither");
  mlir::Value past;
  if (pastKey) {
    past = op.getFlag("is_causal") ? op.emit.materialize(pastKey.getSize(2)) : nullptr;
    key = concat({pastKey, key}, 2);
    value = concat({pastValue, value}, 2);
  }
  Tensor mask = completeMask(op, key.getSize(2));
  mlir::FloatAttr scale =
      op.has("scale") ? op.emit.getOpBuilder().getF64FloatAttr(op.getReal("scale")) : nullptr;
  llvm::SmallVector<mlir::Type> elements(resultCount > 3 ? 2 : 1, query.getElementType());
  Results y = op.create<AttentionOp>(elements, query, key, value, mask, past,
                                     op.getFlag("is_causal"), scale, op.getReal("softcap", 0),
                                     op.getInt("qk_matmul_output_mode", 0));
  y.front() = isFlat ? joinHeads(swapAxes(y.front(), 1, 2)) : y.front();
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

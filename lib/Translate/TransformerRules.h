// The rules for Attention and RotaryEmbedding, which both formats take as ONNX defines them.

#ifndef GK_LIB_TRANSLATE_TRANSFORMERRULES_H
#define GK_LIB_TRANSLATE_TRANSFORMERRULES_H

#include "SourceOp.h"

namespace gk {

constexpr llvm::StringLiteral attentionSignature =
    "Q K V attn_mask? past_key? past_value? nonpad_kv_seqlen?";
constexpr llvm::StringLiteral rotarySignature = "X cos_cache sin_cache position_ids?";

/// What a mask of one column means. One of more columns, but too few, is always padded.
enum class OneColumn : uint8_t { Broadcasts, IsPadded };

/// Yields Y, the present key and value, and the scores if `resultCount` includes them.
Results importAttention(SourceOp &op, size_t resultCount,
                        OneColumn oneColumn = OneColumn::Broadcasts);
Results importRotaryEmbedding(SourceOp &op);

} // namespace gk

#endif // GK_LIB_TRANSLATE_TRANSFORMERRULES_H

// The rules for ONNX Runtime's own attention ops, and its rotary embedding.

#ifndef GK_LIB_TRANSLATE_ONNX_MICROSOFTATTENTION_H
#define GK_LIB_TRANSLATE_ONNX_MICROSOFTATTENTION_H

#include "Node.h"

namespace gk::onnx_import {

/// com.microsoft.Attention, which also projects its input to queries, keys and values.
Results importProjectedAttention(Node &op);
/// What follows that projection, which has the three side by side.
Results attendProjected(Node &op, Tensor projected);
Results importMultiHeadAttention(Node &op);
Results importGroupQueryAttention(Node &op);
Results importMicrosoftRotary(Node &op);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_MICROSOFTATTENTION_H

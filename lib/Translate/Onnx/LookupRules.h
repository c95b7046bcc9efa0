// The rules for ops that take indices. In ONNX, one out of range is an error.

#ifndef GK_LIB_TRANSLATE_ONNX_LOOKUPRULES_H
#define GK_LIB_TRANSLATE_ONNX_LOOKUPRULES_H

#include "Node.h"

namespace gk::onnx_import {

Results importGather(Node &op);
Results importGatherElements(Node &op);
Results importGatherNd(Node &op);
Results importScatterElements(Node &op, CombinerAttr combiner);
Results importScatterNd(Node &op, CombinerAttr combiner);
/// The loss of the targets, which are the second operand.
Tensor importLoss(Node &op, Tensor logProbabilities);
Results importCheckedRotaryEmbedding(Node &op);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_LOOKUPRULES_H

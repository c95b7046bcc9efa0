// The rules for binary losses, the steps of a batch norm that spans devices, and momentum.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_TRAININGRULES_H
#define GK_LIB_TRANSLATE_KERNELJSON_TRAININGRULES_H

#include "JsonOp.h"

namespace gk::kernel_json {

Results importBinaryCrossEntropy(JsonOp &op);
Results importLossWithLogits(JsonOp &op);
Results importRmsNormGrad(JsonOp &op);
Results importBatchNormStats(JsonOp &op);
Results importGatherStats(JsonOp &op);
Results importBatchNormElemt(JsonOp &op);
Results importBatchNormElemtGrad(JsonOp &op);
Results importMomentum(JsonOp &op);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_TRAININGRULES_H

// The rules for arithmetic that takes scalars and options as operands.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_SCALARRULES_H
#define GK_LIB_TRANSLATE_KERNELJSON_SCALARRULES_H

#include "JsonOp.h"

namespace gk::kernel_json {

/// FastGeLU is x sigmoid(fastGeluSlope x).
constexpr double fastGeluSlope = 1.702;

/// x + alpha z, or x - alpha z.
Results importScaledSum(JsonOp &op, bool subtracts);
Results importMuls(JsonOp &op);
Results importAddcmul(JsonOp &op);
Results importDivMod(JsonOp &op);
/// SumExt, or MeanExt.
Results importTypedSum(JsonOp &op, bool takesMean);
Results importFastGeluGrad(JsonOp &op);
Results importSoftplusExt(JsonOp &op);
Results importHardShrink(JsonOp &op);
Results importRsqrtGrad(JsonOp &op);
Results importClipByNorm(JsonOp &op);
Results importRepeatInterleave(JsonOp &op);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_SCALARRULES_H

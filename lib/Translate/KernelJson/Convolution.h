// The rule for Conv2D, whose layout and padding a file may each state in several ways.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_CONVOLUTION_H
#define GK_LIB_TRANSLATE_KERNELJSON_CONVOLUTION_H

#include "JsonOp.h"

namespace gk::kernel_json {

Results importConv(JsonOp &op);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_CONVOLUTION_H

// What a model declares about itself.

#ifndef GK_LIB_TRANSLATE_ONNX_INTERFACE_H
#define GK_LIB_TRANSLATE_ONNX_INTERFACE_H

#include "Model.h"

namespace gk::onnx_import {

/// The JSON of `OnnxOptions::onInterface`.
std::string describeInterface(const onnx::ModelProto &model);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_INTERFACE_H

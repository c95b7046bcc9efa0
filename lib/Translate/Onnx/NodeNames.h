// What a model's nodes are called.

#ifndef GK_LIB_TRANSLATE_ONNX_NODENAMES_H
#define GK_LIB_TRANSLATE_ONNX_NODENAMES_H

#include "llvm/ADT/StringRef.h"

#include <onnx/onnx_pb.h>

namespace gk::onnx_import {

using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

bool isStandardDomain(llvm::StringRef domain);
bool isStandard(const onnx::NodeProto &node);

/// The name that locations and messages give a node.
std::string getLabel(const onnx::NodeProto &node);

/// The name under which the registry lists an op of another domain.
std::string getQualifiedType(const onnx::NodeProto &node);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_NODENAMES_H

// Names nodes, for messages and for the registry.

#include "NodeNames.h"

using namespace gk;
using llvm::StringRef;

bool onnx_import::isStandardDomain(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

bool onnx_import::isStandard(const onnx::NodeProto &node) {
  return isStandardDomain(node.domain());
}

std::string onnx_import::getLabel(const onnx::NodeProto &node) {
  if (!node.name().empty())
    return node.name();
  return node.op_type() + ":" + (node.output().empty() ? "" : node.output(0));
}

std::string onnx_import::getQualifiedType(const onnx::NodeProto &node) {
  return isStandard(node) ? node.op_type() : node.domain() + "." + node.op_type();
}

/// Of several, the standard says that the highest holds.

// A parsed model: its opsets, its local functions, and which of its ops are supported.

#ifndef GK_LIB_TRANSLATE_ONNX_MODEL_H
#define GK_LIB_TRANSLATE_ONNX_MODEL_H

#include "NodeNames.h"

#include "llvm/Support/Error.h"

#include <map>

namespace gk::onnx_import {

/// How deeply calls and branches may nest.
constexpr int maxNesting = 64;
/// Functions that each call the next twice would otherwise never finish inlining.
constexpr uint64_t maxNodes = 1'000'000;

struct Function {
  onnx::FunctionProto *proto;
  /// Of the standard domain.
  int64_t opset;
  /// The values of the attributes that a caller leaves out.
  google::protobuf::RepeatedPtrField<onnx::AttributeProto> defaults;
  google::protobuf::RepeatedPtrField<onnx::ValueInfoProto> declarations;
};

class Model {
public:
  /// Sorts the nodes of `proto`, which must outlive the result.
  static llvm::Expected<Model> get(onnx::ModelProto &proto);

  /// Of the standard domain, or 0 if the model does not import that.
  int64_t opset = 0;

  /// The local function that `node` calls, or null.
  Function *findFunction(const onnx::NodeProto &node);

  /// One error that lists the unsupported ops of `nodes` and of the functions that they call. Those
  /// in branches and loops are listed too, but are no error until that graph is read.
  llvm::Error checkSupport(const Nodes &nodes);

private:
  /// By domain, name and overload.
  std::map<std::array<std::string, 3>, Function> functions;
};

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_MODEL_H

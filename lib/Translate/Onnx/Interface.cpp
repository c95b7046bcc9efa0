// The keys are the names of the protocol buffer's fields.

#include "Interface.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

namespace gk::onnx_import {

namespace json = llvm::json;

static std::string toUtf8(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

static json::Value describeValue(const onnx::ValueInfoProto &info) {
  const onnx::TypeProto::Tensor &type = info.type().tensor_type();
  json::Array shape;
  for (const onnx::TensorShapeProto::Dimension &dim : type.shape().dim())
    shape.push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? json::Value(dim.dim_value())
                    : dim.dim_param().empty()                   ? json::Value(nullptr)
                                                                : toUtf8(dim.dim_param()));
  return json::Object{
      {"name", toUtf8(info.name())}, {"elem_type", type.elem_type()}, {"shape", std::move(shape)}};
}

std::string describeInterface(const onnx::ModelProto &model) {
  const onnx::GraphProto &graph = model.graph();
  llvm::StringSet<> stored;
  for (const onnx::TensorProto &tensor : graph.initializer())
    stored.insert(tensor.name());
  json::Array inputs, defaults;
  for (const onnx::ValueInfoProto &input : graph.input())
    (stored.contains(input.name()) ? defaults : inputs).push_back(describeValue(input));
  json::Object properties;
  for (const onnx::StringStringEntryProto &entry : model.metadata_props())
    properties[toUtf8(entry.key())] = toUtf8(entry.value());
  json::Value whole =
      json::Object{{"input", std::move(inputs)},
                   {"initializer", std::move(defaults)},
                   {"output", json::Array(llvm::map_range(graph.output(), describeValue))},
                   {"producer_name", toUtf8(model.producer_name())},
                   {"domain", toUtf8(model.domain())},
                   {"model_version", model.model_version()},
                   {"doc_string", toUtf8(model.doc_string())},
                   {"graph_name", toUtf8(graph.name())},
                   {"graph_doc_string", toUtf8(graph.doc_string())},
                   {"metadata_props", std::move(properties)}};
  return llvm::formatv("{0}", whole).str();
}

} // namespace gk::onnx_import

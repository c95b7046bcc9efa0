// Indexes a model's functions, and surveys its ops before any is imported.

#include "Model.h"

#include "Order.h"
#include "Rules.h"

#include "llvm/ADT/StringExtras.h"

#include <google/protobuf/unknown_field_set.h>

using namespace gk;
using namespace gk::onnx_import;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using Opsets = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;

// The numbers of the fields that ONNX added after 1.12, whose classes have no accessors for them.
constexpr int nodeOverloadField = 8, functionDefaultsField = 11, functionValueInfoField = 12,
              functionOverloadField = 13;

/// The bytes of each value of a field of strings or messages.
static std::vector<std::string> readField(const google::protobuf::Message &message, int number) {
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(message.SerializeAsString());
  std::vector<std::string> values;
  for (int index = 0; index < fields.field_count(); ++index)
    if (const google::protobuf::UnknownField &field = fields.field(index);
        field.number() == number && field.type() == field.TYPE_LENGTH_DELIMITED)
      values.emplace_back(field.length_delimited());
  return values;
}

static std::string readString(const google::protobuf::Message &message, int number) {
  std::vector<std::string> values = readField(message, number);
  return values.empty() ? "" : values.back();
}

static Expected<int64_t> findOpset(const Opsets &opsets, int64_t fallback) {
  int64_t highest = 0;
  for (const onnx::OperatorSetIdProto &opset : opsets) {
    if (!isStandardDomain(opset.domain()))
      continue;
    if (opset.version() < 1)
      return llvm::createStringError(llvm::formatv("opset {0} is below 1", opset.version()));
    highest = std::max(highest, opset.version());
  }
  return highest > 0 ? highest : fallback;
}

Expected<Model> Model::get(onnx::ModelProto &proto) {
  // A file that is cut between two fields still parses.
  if (!proto.has_graph() || (proto.opset_import().empty() && proto.ir_version() >= 3))
    return llvm::createStringError(
        llvm::formatv("not an ONNX model, or a truncated one: it has no {0}",
                      proto.has_graph() ? "opset" : "graph"));
  Model model;
  if (Error error = findOpset(proto.opset_import(), proto.opset_import().empty() ? 1 : 0)
                        .moveInto(model.opset))
    return error;
  if (Error error = sortNodes(*proto.mutable_graph()->mutable_node()))
    return error;
  for (onnx::FunctionProto &body : *proto.mutable_functions()) {
    Function function{&body};
    if (Error error = findOpset(body.opset_import(), model.opset).moveInto(function.opset))
      return error;
    if (Error error = sortNodes(*body.mutable_node()))
      return error;
    for (const std::string &bytes : readField(body, functionDefaultsField))
      if (!function.defaults.Add()->ParseFromString(bytes))
        return llvm::createStringError("function " + quote(body.name()) +
                                       " has a malformed attribute");
    for (const std::string &bytes : readField(body, functionValueInfoField))
      if (!function.declarations.Add()->ParseFromString(bytes))
        return llvm::createStringError("function " + quote(body.name()) +
                                       " has a malformed value_info");
    auto [entry, isNew] = model.functions.try_emplace(
        {body.domain(), body.name(), readString(body, functionOverloadField)}, std::move(function));
    if (!isNew && entry->second.proto->SerializeAsString() != body.SerializeAsString())
      return llvm::createStringError("function " + quote(body.name()) + " is defined twice");
  }
  return model;
}

Function *Model::findFunction(const onnx::NodeProto &node) {
  if (functions.empty() || (isStandard(node) && findRule(node.op_type())))
    return nullptr;
  auto found = functions.find({node.domain(), node.op_type(), readString(node, nodeOverloadField)});
  return found == functions.end() ? nullptr : &found->second;
}

namespace {

class Survey {
public:
  explicit Survey(Model &model) : model(model) {}

  /// How many nodes these become, with calls inlined.
  uint64_t visit(const Nodes &nodes, int depth, bool isCertain) {
    isTooDeep |= depth > maxNesting;
    uint64_t count = 0;
    for (const onnx::NodeProto &node : nodes)
      if (!isTooDeep)
        count = std::min(count + 1 + visit(node, depth, isCertain), maxNodes + 1);
    return count;
  }

  std::string describeUnsupported() const {
    constexpr size_t mostShown = 20;
    std::vector<std::string> entries;
    for (const auto &[type, labels] : unknown) {
      llvm::ArrayRef<std::string> shown = llvm::ArrayRef(labels).take_front(mostShown);
      std::string entry = quote(type) + (labels.size() == 1 ? " (node " : " (nodes ") +
                          llvm::join(llvm::map_range(shown, quote), ", ");
      if (labels.size() > mostShown)
        entry += llvm::formatv(" and {0} more", labels.size() - mostShown);
      entries.push_back(entry + ")");
    }
    return "unsupported ops: " + llvm::join(entries, ", ");
  }

  bool isTooDeep = false, hasUnsupported = false;

private:
  uint64_t visit(const onnx::NodeProto &node, int depth, bool isCertain) {
    if (const Function *function = model.findFunction(node)) {
      std::pair key(function, isCertain);
      if (!counts.contains(key)) {
        uint64_t count = visit(function->proto->node(), depth + 1, isCertain);
        counts[key] = count;
      }
      return counts[key];
    }
    if (!findRule(getQualifiedType(node))) {
      // An op of another domain may yet find an expander.
      hasUnsupported |= isCertain && isStandard(node);
      unknown[getQualifiedType(node)].push_back(getLabel(node));
      return 0;
    }
    uint64_t count = 0;
    for (const onnx::AttributeProto &attribute : node.attribute())
      if (attribute.has_g())
        count += visit(attribute.g().node(), depth + 1, /*isCertain=*/false);
    return count;
  }

  Model &model;
  std::map<std::pair<const Function *, bool>, uint64_t> counts;
  std::map<std::string, std::vector<std::string>> unknown;
};

} // namespace

Error Model::checkSupport(const Nodes &nodes) {
  Survey survey(*this);
  uint64_t count = survey.visit(nodes, 0, /*isCertain=*/true);
  if (survey.isTooDeep)
    return llvm::createStringError(llvm::formatv(
        "calls and branches are recursive, or nest past the limit of {0} levels", maxNesting));
  if (survey.hasUnsupported)
    return llvm::createStringError(survey.describeUnsupported());
  if (count > maxNodes)
    return llvm::createStringError(llvm::formatv(
        "with its functions inlined, the model is past the limit of {0} nodes", maxNodes));
  return Error::success();
}

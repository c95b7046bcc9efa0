// Tests a node against TOSA's own rules, and describes it to a profile.

#include "Node.h"

#include "Schemas.h"

#include "Expand/Target/GkFormat.h"
#include "gk/Dialect/Dialect.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk::tosa_export {

Shape Node::getNumbers() const {
  if (data)
    return Shape(data.getValues<int64_t>());
  return Shape(cast<DenseI32ArrayAttr>(attributes.get("perms")).asArrayRef());
}

static StringRef findRole(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("kernel", "window")
      .Case("stride", "strides")
      .Case("dilation", "dilations")
      .Cases({"pad", "out_pad"}, "padding")
      .Case("axis", "axes")
      .Default(name);
}

static FormatNode describe(const Node &node, const Schema *schema, const Profile &profile) {
  auto rule = profile.rules.find(node.op);
  MLIRContext *context = node.type.getContext();
  FormatNode described{.op = node.op.str(),
                       .settings = listSettings(node.attributes.getDictionary(context)),
                       .rank = node.inputs.empty() ? 0 : node.inputs.front()->getRank()};
  SmallVector<StringRef> names = schema ? schema->listInputs() : SmallVector<StringRef>();
  for (auto [place, input] : llvm::enumerate(node.inputs)) {
    std::string name =
        schema ? names[std::min(place, names.size() - 1)].str() : std::to_string(place);
    described.tensors.push_back({name, input->type, input->isConstant});
    if (input->data && rule != profile.rules.end() && rule->second.limits.contains(name))
      described.settings.push_back({name, name, readLiterals(input->data)});
  }
  described.tensors.push_back({.type = node.type});
  if (llvm::is_contained(names, "weight")) {
    ShapeRef weight = node.inputs[1]->getShape();
    ShapeRef window =
        node.op == "tosa.depthwise_conv2d" ? weight.take_front(2) : weight.drop_front().drop_back();
    described.settings.push_back({"kernel"});
    for (int64_t size : window)
      described.settings.back().values.emplace_back(static_cast<double>(size));
  }
  for (FormatNode::Setting &setting : described.settings)
    setting.role = findRole(setting.name);
  return described;
}

void Node::judge(const Profile &profile, Verdict &verdict) const {
  auto refuse = [&](const Twine &reason) {
    llvm::append_range(verdict.violations, Verdict::unwritable(reason).violations);
  };
  const Schema *schema = findSchema(op);
  verdict.add(describe(*this, schema, profile), profile);
  constexpr int64_t maxBytes = INT32_MAX;
  if (type.getNumElements() > maxBytes / getElementBytes(getElementType()))
    refuse("a tensor of TOSA's has less than 2 GB");
  if (!schema || schema->takes(inputs.front()->getElementType(), getElementType()))
    return;
  Type element = inputs.front()->getElementType();
  refuse(llvm::formatv("TOSA has no '{0}' from {1} to {2}", op, element, getElementType()));
  // It tells the expanders that another type may do.
  if (llvm::none_of(verdict.violations,
                    [](const Violation &broken) { return broken.kind == Violation::Type; }))
    verdict.violations.push_back({.kind = Violation::Type, .op = op.str(), .type = element});
}

} // namespace gk::tosa_export

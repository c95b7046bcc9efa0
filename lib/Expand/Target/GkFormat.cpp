// Describes an op under the names that its definition gives to its operands and attributes.

#include "GkFormat.h"

#include "Constants.h"
#include "Dialect/Resources.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/ShapeOps.h"
#include "gk/Expand/Registry.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

static void appendLiterals(Attribute attribute, std::vector<Literal> &values) {
  auto append = [&](auto number) { values.emplace_back(static_cast<double>(number)); };
  llvm::TypeSwitch<Attribute>(attribute)
      .Case([&](UnitAttr) { append(1); })
      .Case([&](IntegerAttr number) {
        append(number.getValue().roundToDouble(!isUnsigned(number.getType())));
      })
      .Case([&](FloatAttr number) { append(number.getValueAsDouble()); })
      .Case([&](TypeAttr type) { values.emplace_back(llvm::formatv("{0}", type).str()); })
      .Case([&](StringAttr word) { values.emplace_back(word.str()); })
      .Case<DenseI32ArrayAttr, DenseI64ArrayAttr, DenseF32ArrayAttr>(
          [&](auto list) { llvm::for_each(list.asArrayRef(), append); })
      .Case([&](ArrayAttr list) {
        for (Attribute element : list)
          appendLiterals(element, values);
      });
}

static StringRef findRole(StringRef attribute) {
  return llvm::StringSwitch<StringRef>(attribute)
      .Cases({"low", "high"}, "padding")
      .Case("axis", "axes")
      .Default(attribute);
}

SmallVector<FormatNode::Setting, 4> gk::listSettings(DictionaryAttr attributes) {
  SmallVector<FormatNode::Setting, 4> settings;
  for (NamedAttribute attribute : attributes ? attributes.getValue() : ArrayRef<NamedAttribute>()) {
    settings.push_back({attribute.getName().str(), findRole(attribute.getName()).str()});
    appendLiterals(attribute.getValue(), settings.back().values);
  }
  return settings;
}

std::vector<Literal> gk::readLiterals(ElementsAttr data) {
  std::vector<Literal> values;
  if (DenseElementsAttr dense = toDense(data))
    for (int64_t index = 0; index < (dense.isSplat() ? 1 : dense.getNumElements()); ++index)
      appendLiterals(dense.getValues<Attribute>()[index], values);
  return values;
}

std::optional<std::vector<Literal>> gk::readLiterals(Value value) {
  constexpr int64_t maxLiterals = 4096;
  DenseElementsAttr data;
  if (!matchPattern(value, m_Constant(&data)) ||
      (!data.isSplat() && data.getNumElements() > maxLiterals))
    return std::nullopt;
  return readLiterals(data);
}

namespace {

/// What the definition of an op calls its arguments. A `*` follows each operand that may be absent
/// or repeated, and a `?` each attribute that is a flag.
struct Arguments {
  StringRef operands, attributes;
};

const Arguments *findArguments(StringRef op) {
  static const llvm::StringMap<Arguments> table = {
#include "gk/Dialect/Arguments.inc"
  };
  auto found = table.find(op);
  return found == table.end() ? nullptr : &found->second;
}

SmallVector<StringRef> splitWords(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return words;
}

/// Those of an op without a definition go by their positions.
SmallVector<std::string> nameOperands(Operation *op) {
  SmallVector<std::string> names;
  const Arguments *arguments = findArguments(getRegistryName(op));
  SmallVector<StringRef> groups = splitWords(arguments ? arguments->operands : "");
  auto segments = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  for (auto [index, group] : llvm::enumerate(groups)) {
    size_t count = group.consume_back("*") ? op->getNumOperands() + 1 - groups.size() : 1;
    names.append(segments && std::cmp_less(index, segments.size()) ? segments[index] : count,
                 group.str());
  }
  while (names.size() < op->getNumOperands())
    names.push_back(std::to_string(names.size()));
  return names;
}

/// Adds the settings that the op's attributes leave unsaid.
void addImpliedSettings(Operation *op, FormatNode &node) {
  if (const Arguments *arguments = findArguments(node.op))
    for (StringRef name : splitWords(arguments->attributes))
      if (name.consume_back("?") && !op->hasAttr(name))
        node.settings.push_back({name.str(), findRole(name).str(), {0.0}});
  // An enumeration is stored as a number, and limited by its words.
  for (FormatNode::Setting &setting : node.settings)
    if (auto compare = dyn_cast<CompareOp>(op); compare && setting.name == "predicate")
      setting.values = {stringifyEnum(compare.getPredicate()).str()};
    else if (auto combiner = op->getAttrOfType<CombinerAttr>("combiner");
             combiner && setting.name == "combiner")
      setting.values = {stringifyEnum(combiner.getValue()).str()};
  if (llvm::is_contained(nameOperands(op), "filter")) {
    node.settings.push_back({"window"});
    for (int64_t size : tensorType(op->getOperand(1)).getShape().drop_front(2))
      node.settings.back().values.emplace_back(static_cast<double>(size));
  }
}

FormatNode describeOp(Operation *op, const Profile &profile) {
  auto opaque = dyn_cast<OpaqueOp>(op);
  FormatNode node{.op = getRegistryName(op).str(),
                  .settings =
                      listSettings(opaque ? opaque.getOpAttrsAttr() : op->getAttrDictionary())};
  addImpliedSettings(op, node);
  for (auto [name, operand] : llvm::zip(nameOperands(op), op->getOperands())) {
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    if (!type)
      continue;
    if (node.tensors.empty())
      node.rank = type.getRank();
    auto broadcast = operand.getDefiningOp<BroadcastToOp>();
    bool isStored =
        isConstant(operand) || (broadcast && profile.broadcastsElementwise &&
                                op->hasTrait<Elementwise>() && isConstant(broadcast.getInput()));
    node.tensors.push_back({name, type, profile.version > 1 && isStored});
    if (std::optional<std::vector<Literal>> values = readLiterals(operand))
      node.settings.push_back({name, name, std::move(*values)});
  }
  for (Type type : op->getResultTypes())
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      node.tensors.push_back({.type = tensor});
  return node;
}

/// Control flow passes tensors on to ops that are judged themselves.
bool onlyPassesOn(Operation *op) {
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee = dyn_cast_if_present<CallableOpInterface>(call.resolveCallable());
    return callee && callee.getCallableRegion();
  }
  return isa_and_present<GkDialect>(op->getDialect()) ? !doesWork(op)
                                                      : isa<RegionBranchOpInterface>(op);
}

class GkFormat : public Format {
public:
  StringRef getName() const override { return "gk"; }

  llvm::Error check(const Profile &profile) const override {
    if (profile.opset != 0)
      return llvm::createStringError("the format 'gk' has no 'opset'");
    for (const auto &[op, rule] : profile.rules)
      if (const Arguments *arguments = findArguments(op))
        if (llvm::Error error =
                checkSubjects(op, rule, listNames(arguments->operands), listAttributes(*arguments)))
          return error;
    return llvm::Error::success();
  }

  Verdict judge(Operation *op, const Profile &profile) const override {
    Verdict verdict;
    if (onlyPassesOn(op))
      return verdict;
    const OpRule *listed = profile.findRule(getRegistryName(op), op->getName());
    OpRule rule = listed ? *listed : OpRule();
    // It moves no data, so only its own entry limits its rank.
    if (isAlias(op) && !profile.rules.contains(getRegistryName(op)))
      rule.ranks = {};
    if (isa<ReduceOp>(op) && profile.reducesLastAxisOnly)
      rule.limits["axes"] = {.allowed = std::vector<Literal>{-1.0}};
    verdict.add(describeOp(op, profile), &rule);
    if (profile.broadcastsElementwise && op->hasTrait<Elementwise>() && operandsSpanResult(op))
      llvm::append_range(verdict.absorbed, op->getOperands());
    return verdict;
  }

private:
  static SmallVector<StringRef> listNames(StringRef words) {
    return llvm::map_to_vector(splitWords(words), [](StringRef word) { return word.rtrim("*?"); });
  }

  static SmallVector<StringRef> listAttributes(const Arguments &arguments) {
    SmallVector<StringRef> names = listNames(arguments.attributes);
    if (llvm::is_contained(listNames(arguments.operands), "filter"))
      names.push_back("window");
    return names;
  }
};

} // namespace

const Format &gk::getGkFormat() {
  static const GkFormat format;
  return format;
}

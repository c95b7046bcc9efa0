// Spells each node as its opset does, and asks the profile about it.

#include "Writer.h"

#include "Dialect/Origin.h"
#include "Dialect/Resources.h"
#include "Expand/Target/Constants.h"
#include "Expand/Target/GkFormat.h"
#include "gk/Dialect/Ops.h"
#include "gk/Expand/Registry.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace gk;
using namespace gk::onnx_export;

ArrayRef<Rule> Rules::lookup(StringRef op) const {
  auto found = rules.find(op);
  return found == rules.end() ? ArrayRef<Rule>() : ArrayRef(found->second);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// How little an expander or an addition to the profile can do about it.
static int getGravity(const Violation &broken) {
  if (broken.kind == Violation::Unwritable)
    return broken.type ? 3 : 4;
  return broken.kind == Violation::Missing ? 2 : 1;
}

std::pair<const Rule *, Verdict> Writer::choose(Operation *op) const {
  std::pair<const Rule *, Verdict> best = {
      nullptr, Verdict::unwritable("ONNX has no op for '" + getRegistryName(op) + "'")};
  for (const Rule &rule : rules.lookup(op->getName().getStringRef())) {
    Writer rehearsal(rules, *profile, /*isRehearsal=*/true);
    rehearsal.apply(rule, op);
    std::vector<Violation> &found = rehearsal.verdict.violations;
    if (found.empty())
      return {&rule, std::move(rehearsal.verdict)};
    // A branch or a loop is emitted after what it needs, and matters more.
    if (op->getNumRegions() > 0)
      std::ranges::reverse(found);
    std::iter_swap(found.begin(), std::ranges::max_element(found, {}, getGravity));
    bool hasDeclined = found.front().describe().empty();
    if (!hasDeclined &&
        (!best.first || getGravity(found.front()) < getGravity(best.second.violations.front())))
      best = {&rule, std::move(rehearsal.verdict)};
  }
  return best;
}

void Writer::apply(const Rule &rule, Operation *op) {
  llvm::SaveAndRestore outer(current, op);
  if (Wire *first = rule(op, *this))
    wires[op->getResult(0)] = first;
  for (OpResult result : op->getResults())
    if (!result.use_empty() && !wires.contains(result))
      refuse(llvm::formatv("ONNX has no op that gives result {0} of '{1}'",
                           result.getResultNumber(), getRegistryName(op)));
}

void Writer::writeOp(Operation *op) {
  auto [rule, judged] = choose(op);
  if (judged.isLegal())
    return apply(*rule, op);
  if (!isRehearsal && !hasFailed())
    emitError(getSourceLocation(op))
        << "cannot write '" << getRegistryName(op) << "' for target '" << profile->name
        << "': " << judged.violations.front().describe();
  llvm::append_range(verdict.violations, judged.violations);
}

/// Such an op is written only where a node reads it.
static bool isWrittenOnDemand(Operation *op) {
  return op->getNumRegions() == 0 &&
         (isa<BroadcastToOp, ConstantOp>(op) ||
          (op->getNumResults() == 1 && op->getResult(0).getType().isIntOrIndex()));
}

void Writer::write(Block &block) {
  for (Operation &op : block.without_terminator())
    if (!isRehearsal && !hasFailed() && !isWrittenOnDemand(&op))
      writeOp(&op);
}

void Writer::write(func::FuncOp function) {
  current = function;
  for (Type type : function.getArgumentTypes())
    graph->inputs.push_back(addWire({getWireType(type)}));
  bind(function.getArguments(), graph->inputs);
  write(function.front());
  llvm::append_range(graph->outputs, (*this)[function.front().getTerminator()->getOperands()]);
}

void Writer::writeCall(func::CallOp call) {
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (!callee || !callee.getBody().hasOneBlock())
    return void(refuse("its callee needs a body of one block"));
  auto giveName = [](Wire *wire, StringAttr name) {
    if (name && wire->name.empty())
      wire->name = name;
  };
  Wires inputs = (*this)[call.getOperands()];
  llvm::SaveAndRestore outer(profile, &target);
  bind(callee.getArguments(), inputs);
  write(callee.front());
  Wires outputs = (*this)[callee.front().getTerminator()->getOperands()];
  bind(call.getResults(), outputs);
  for (auto [index, wire] : llvm::enumerate(inputs))
    giveName(wire, callee.getArgAttrOfType<StringAttr>(index, GkDialect::nameAttr));
  for (auto [index, wire] : llvm::enumerate(outputs))
    giveName(wire, callee.getResultAttrOfType<StringAttr>(index, GkDialect::nameAttr));
}

void Writer::forget(Region &region) {
  region.walk([&](Operation *op) {
    for (Value result : op->getResults())
      wires.erase(result);
  });
}

Graph Writer::nest(ArrayRef<RankedTensorType> inputs, function_ref<Wires(ArrayRef<Wire *>)> fill) {
  Graph body;
  llvm::SaveAndRestore outerGraph(graph, &body);
  llvm::SaveAndRestore outerWires(wires);
  auto outerNodes = std::exchange(computed, {});
  for (RankedTensorType type : inputs)
    body.inputs.push_back(addWire({type}));
  for (Wire *output : fill(body.inputs)) {
    // Each output must come from a node of its own in this graph.
    bool isOwn = !isRehearsal && !llvm::is_contained(body.outputs, output) &&
                 llvm::any_of(body.nodes, [&](const Node &node) {
                   return llvm::is_contained(node.outputs, output);
                 });
    body.outputs.push_back(isOwn ? output : emit("Identity", {output}, output->type));
  }
  computed = std::move(outerNodes);
  return body;
}

//===----------------------------------------------------------------------===//
// Wires
//===----------------------------------------------------------------------===//

RankedTensorType Writer::getWireType(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor;
  return RankedTensorType::get({1},
                               type.isInteger(1) ? type : IntegerType::get(type.getContext(), 64));
}

Wire *Writer::operator[](Value value) {
  if (!value || wires.contains(value))
    return wires.lookup(value);
  RankedTensorType type = getWireType(value.getType());
  bool isTensor = isa<TensorType>(value.getType());
  Operation *producer = value.getDefiningOp();
  if (auto stored = value.getDefiningOp<ConstantOp>()) {
    wires[value] = constant(stored.getValue(), type.getShape());
    if (auto named = stored.getLoc()->findInstanceOf<NameLoc>())
      wires[value]->name = named.getName();
  } else if (producer && isWrittenOnDemand(producer) && !(isRehearsal && isTensor)) {
    // Each size has one rule, and choosing it would rehearse all that the size comes from.
    ArrayRef<Rule> known = rules.lookup(producer->getName().getStringRef());
    if (isTensor || known.empty())
      writeOp(producer);
    else
      apply(known.front(), producer);
  }
  Wire *&wire = wires[value];
  if (!wire)
    wire = addWire({type, isRehearsal && isTensor && isConstant(value)});
  return wire;
}

Wires Writer::operator[](ValueRange values) {
  return llvm::map_to_vector<3>(values, [&](Value value) { return (*this)[value]; });
}

void Writer::bind(ValueRange values, ArrayRef<Wire *> bound) {
  for (auto [value, wire] : llvm::zip(values, bound))
    wires[value] = wire;
}

Wire *Writer::constant(ElementsAttr data, ShapeRef shape) {
  auto type = RankedTensorType::get(shape, data.getElementType());
  if (auto splat = dyn_cast<SplatElementsAttr>(data))
    data = splat.resizeSplat(type.clone(ShapeRef()));
  Wire *&wire = constants[{data, type}];
  return wire ? wire : wire = addWire({type, /*isConstant=*/true, data});
}

Wire *Writer::integers(ShapeRef values) {
  return constant(mlir::Builder(getContext()).getI64TensorAttr(values), std::ssize(values));
}

Wire *Writer::fill(double value, Type element, ShapeRef shape) {
  Attribute number = element.isFloat() ? Attribute(FloatAttr::get(element, value))
                                       : IntegerAttr::get(element, static_cast<int64_t>(value));
  return constant(DenseElementsAttr::get(RankedTensorType::get({}, element), number), shape);
}

Wire *Writer::reshape(Wire *x, ShapeRef shape) {
  RankedTensorType type = x->type.clone(shape);
  if (type == x->type)
    return x;
  if (x->isConstant) {
    Wire *same = x->data ? constant(x->data, shape) : addWire({type, /*isConstant=*/true});
    same->name = x->name;
    return same;
  }
  // A 0 stands for the input's size, and -1 for what is left.
  Shape sizes(shape);
  if (llvm::is_contained(sizes, 0))
    refuse("this form of it does not take an empty tensor");
  std::ranges::replace(sizes, ShapedType::kDynamic, type.getNumDynamicDims() == 1 ? -1 : 0);
  return emit("Reshape", {x, integers(sizes)}, type);
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

Wire *Writer::refuse(const Twine &reason) {
  auto isUnwritable = [](const Violation &broken) { return broken.kind == Violation::Unwritable; };
  if (llvm::none_of(verdict.violations, isUnwritable))
    verdict.violations.insert(verdict.violations.begin(),
                              {.kind = Violation::Unwritable, .subject = reason.str()});
  return nullptr;
}

const OpRule *Writer::findRule(StringRef op) const {
  auto found = profile->rules.find(op);
  if (!op.contains('.') && !findSchema(op, profile->opset))
    return nullptr;
  if (found == profile->rules.end() && !op.contains('.'))
    found = profile->rules.find(standardGroup);
  return found == profile->rules.end() || found->second.types.none() ? nullptr : &found->second;
}

const Limit *Writer::findLimit(StringRef op, StringRef setting) const {
  const OpRule *rule = findRule(op);
  return rule && rule->limits.contains(setting) ? &rule->limits.find(setting)->second : nullptr;
}

/// In the sign that the profile has them in. Before opset 11, none counts from the end.
void Writer::spellAxes(const Node &node, Setting &setting) const {
  const Limit none, *limit = profile->opset < 11 ? &none : findLimit(node.op, setting.name);
  if (!limit)
    return;
  RankedTensorType type =
      node.op == "Unsqueeze" ? node.outputs.front()->type : node.inputs.front()->type;
  auto *list = std::get_if<Shape>(&setting.value);
  for (int64_t &axis :
       list ? MutableArrayRef<int64_t>(*list) : MutableArrayRef(std::get<int64_t>(setting.value)))
    axis = spellAxis(*limit, axis, type.getRank());
}

/// Whether a node means the same without it.
static bool isNeutral(const Setting &setting) {
  if (const auto *list = std::get_if<Shape>(&setting.value))
    return (setting.name == "dilations" || setting.name == "steps") &&
           llvm::count(*list, 1) == std::ssize(*list);
  const auto *number = std::get_if<int64_t>(&setting.value);
  return number && *number == 0 && setting.name != "axis";
}

/// One number, or a list of them. Null until the constant is folded.
static Attribute toAttribute(const Wire &constant) {
  DenseElementsAttr data = constant.data ? toDense(constant.data) : nullptr;
  if (!data)
    return {};
  SmallVector<Attribute> numbers(data.getValues<Attribute>());
  if (constant.type.getRank() == 0)
    return numbers.front();
  if (data.isSplat())
    numbers.assign(constant.type.getNumElements(), data.getSplatValue<Attribute>());
  return ArrayAttr::get(data.getContext(), numbers);
}

void Writer::place(Node &node, const Schema &schema, Setting setting) {
  if (setting.name == "axis" || setting.name == "axes")
    spellAxes(node, setting);
  mlir::Builder build(getContext());
  Wire *tensor = nullptr;
  Attribute attribute;
  if (auto *number = std::get_if<int64_t>(&setting.value))
    tensor = reshape(integers(*number), {});
  else if (auto *list = std::get_if<Shape>(&setting.value))
    tensor = integers(*list);
  else if (auto *real = std::get_if<double>(&setting.value))
    attribute = build.getF32FloatAttr(static_cast<float>(*real));
  else if (auto *word = std::get_if<StringRef>(&setting.value))
    attribute = build.getStringAttr(*word);
  else if (tensor = std::get<Wire *>(setting.value); !tensor)
    return;

  if (std::optional<size_t> position = schema.findInput(setting.name)) {
    node.inputs.resize(std::max(node.inputs.size(), *position + 1));
    node.inputs[*position] = tensor;
  } else if (!schema.attributes.contains(setting.name)) {
    if (!isNeutral(setting))
      refuse(
          llvm::formatv("'{0}' has no '{1}' in opset {2}", node.op, setting.name, profile->opset));
  } else if (tensor && !tensor->isConstant) {
    refuse(llvm::formatv("'{0}' has a constant '{1}' in opset {2}", node.op, setting.name,
                         profile->opset));
  } else if (Attribute value = tensor ? toAttribute(*tensor) : attribute) {
    node.attributes.set(setting.name, value);
  }
}

void Writer::checkTypes(const Node &node, const Schema &schema) {
  SmallVector<Type> bound(schema.types.size());
  auto check = [&](ArrayRef<Wire *> given, ArrayRef<Schema::Port> ports) {
    for (auto [position, wire] : llvm::enumerate(given)) {
      if (!wire)
        continue;
      size_t variable = ports[std::min(position, ports.size() - 1)].variable;
      Type element = wire->type.getElementType();
      if (!contains(schema.types[variable], element)) {
        refuse(llvm::formatv("'{0}' does not take {1} in opset {2}", node.op, element,
                             profile->opset));
        verdict.violations.front().type = element;
        verdict.violations.push_back({.kind = Violation::Type, .op = node.op, .type = element});
        return;
      }
      if (Type earlier = std::exchange(bound[variable], element);
          earlier && earlier != element && node.bodies.empty())
        refuse(llvm::formatv("'{0}' does not mix {1} and {2}", node.op, earlier, element));
    }
  };
  check(node.inputs, schema.inputs);
  check(node.outputs, schema.outputs);
}

static StringRef getRole(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("kernel_shape", "window")
      .Case("pads", "padding")
      .Case("ceil_mode", "ceil")
      .Case("group", "groups")
      .Case("axis", "axes")
      .Default(name);
}

FormatNode Writer::describe(const Node &node, const Schema *schema) const {
  FormatNode described{.op = node.op};
  const OpRule *rule = findRule(node.op);
  for (auto [position, wire] : llvm::enumerate(node.inputs)) {
    if (!wire)
      continue;
    std::string name =
        schema ? schema->inputs[std::min(position, schema->inputs.size() - 1)].name.str()
               : std::to_string(position);
    described.tensors.push_back({name, wire->type, wire->isConstant});
    if (rule && rule->limits.contains(name) && wire->data)
      described.settings.push_back({name, "", readLiterals(wire->data)});
  }
  for (Wire *wire : node.outputs)
    described.tensors.push_back({.type = wire->type});
  described.rank = (node.op == "Unsqueeze" ? described.tensors.back() : described.tensors.front())
                       .type.getRank();
  if (!rule || rule->limits.empty())
    return described;
  described.settings.append(listSettings(node.attributes.getDictionary(getContext())));
  if (schema)
    for (const auto &[name, value] : schema->attributes)
      if (value && !node.attributes.get(name))
        described.settings.push_back({name.str(), "", {*value}});
  for (FormatNode::Setting &setting : described.settings)
    setting.role = getRole(setting.name);
  return described;
}

/// The side of a cast that faces the target must have one of its types.
static bool isLeftToHost(Operation *op, StringRef node, const Profile &profile) {
  if (!isAtBoundary(op) || node != "Cast")
    return node == "Reshape" && isAtBoundary(op);
  auto isHad = [&](Value side) {
    return contains(profile.getAllTypes(), getElementTypeOrSelf(side));
  };
  Value input = op->getOperand(0), result = op->getResult(0);
  return (isa<BlockArgument>(input) || input.getDefiningOp<CheckIndexOp>() || isHad(input)) &&
         (isFunctionResult(result) || isHad(result));
}

Wires Writer::emit(Node node, TypeRange types, const Settings &settings) {
  for (Type type : types)
    node.outputs.push_back(addWire({getWireType(type)}));
  if (auto named = current->getLoc()->findInstanceOf<NameLoc>())
    node.name = named.getName();
  const Schema *schema = findSchema(node.op, profile->opset);
  if (schema) {
    for (const Setting &setting : settings)
      place(node, *schema, setting);
    if (isRehearsal)
      checkTypes(node, *schema);
  } else if (!StringRef(node.op).contains('.')) {
    refuse(llvm::formatv("opset {0} has no '{1}'", profile->opset, node.op));
    return node.outputs;
  }
  while (!node.inputs.empty() && !node.inputs.back())
    node.inputs.pop_back();
  bool isPlain = schema && node.bodies.empty() && node.op != "Identity";
  // An expander would let it be folded, unless it gives a size or has a dynamic one.
  if (isRehearsal && isPlain && node.op != "DequantizeLinear" &&
      node.outputs.front()->type.hasStaticShape() &&
      llvm::any_of(current->getResultTypes(), llvm::IsaPred<TensorType>) &&
      llvm::all_of(node.inputs, [](Wire *wire) { return !wire || wire->isConstant; }))
    refuse("its '" + node.op + "' would compute a constant");

  if (isLeftToHost(current, node.op, *profile))
    ++verdict.nodeCount;
  else if (isRehearsal)
    verdict.add(describe(node, schema), findRule(node.op));
  if (!isRehearsal && isPlain) {
    const void *attributes = node.attributes.getDictionary(getContext()).getAsOpaquePointer();
    auto [same, isNew] =
        computed.try_emplace({node.op, node.inputs, node.outputs.size(), attributes}, node.outputs);
    if (!isNew)
      return same->second;
  }
  return graph->nodes.emplace_back(std::move(node)).outputs;
}

Wire *Writer::emit(StringRef op, Wires inputs, RankedTensorType type, const Settings &settings) {
  return emit(Node{.op = op.str(), .inputs = std::move(inputs)}, TypeRange(ArrayRef<Type>(type)),
              settings)
      .front();
}

Wire *Writer::emit(StringRef op, Wires inputs, const Settings &settings) {
  return emit(op, std::move(inputs), getWireType(current->getResult(0).getType()), settings);
}

// Builds a function from a model: its inputs, its names, its calls and its branches.

#include "Translate/Onnx.h"

#include "../../Dialect/OpSupport.h"
#include "Dialect/Resources.h"
#include "Dialect/SizeNames.h"
#include "Expand/Expand.h"
#include "Expand/ResultTypes.h"
#include "Files.h"
#include "Inputs.h"
#include "Interface.h"
#include "Lists.h"
#include "Model.h"
#include "Rules.h"
#include "Tensors.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <fstream>
#include <google/protobuf/io/zero_copy_stream_impl.h>

using namespace mlir;
using namespace gk;
using namespace gk::onnx_import;
using llvm::Expected;
using onnx::AttributeProto;

static std::string getName(const onnx::ValueInfoProto &info) { return info.name(); }

/// Whether the op's results have the elements of its first operand.
static bool onlyMovesElements(StringRef name) {
  return llvm::is_contained<StringRef>({"Concat", "Expand", "Flatten", "Gather", "Identity", "Pad",
                                        "Reshape", "Slice", "Split", "Squeeze", "TensorScatter",
                                        "Tile", "Transpose", "Unsqueeze"},
                                       name);
}

/// How often `nodes` read `name`, in their own graphs too.
static int64_t countReads(const Nodes &nodes, const std::string &name) {
  int64_t count = 0;
  for (const onnx::NodeProto &node : nodes) {
    count += llvm::count(node.input(), name);
    for (const AttributeProto &attribute : node.attribute())
      count += countReads(attribute.g().node(), name) +
               llvm::count(llvm::map_range(attribute.g().output(), getName), name);
  }
  return count;
}

/// An odd factor spreads neighbouring numbers over all 64 bits.
static Tensor spreadBits(Tensor number) { return number * int64_t{0x1E3779B97F4A7C15}; }

namespace {

/// The names that a graph, a branch, a loop's body or a call of a function sees.
struct Scope {
  /// That of the enclosing graph, for a branch or a body.
  Scope *parent = nullptr;
  /// Where its ops go.
  Block *block = nullptr;
  /// See `Node::trip`.
  Value trip;
  int64_t opset = 0;
  int depth = 0;
  /// The calls that lead here, each followed by a slash.
  std::string path;
  /// What a function's nodes refer to as its attributes.
  DictionaryAttr callAttributes;
  /// Null for an optional input that the caller left out.
  llvm::StringMap<Value> values;
  llvm::StringMap<onnx::TensorProto *> initializers;
  llvm::StringMap<const onnx::TypeProto *> declarations;
  const Nodes *nodes = nullptr;
  SmallVector<std::string> outputs;

  llvm::Error addGraph(onnx::GraphProto &graph) {
    if (graph.sparse_initializer_size() > 0)
      return mistake("sparse initializers are not supported");
    for (onnx::TensorProto &tensor : *graph.mutable_initializer())
      if (auto [entry, isNew] = initializers.try_emplace(tensor.name(), &tensor);
          !isNew && entry->second->SerializeAsString() != tensor.SerializeAsString())
        return mistake("initializer {0} is defined twice", quote(tensor.name()));
    for (const auto *list : {&graph.value_info(), &graph.output()})
      for (const onnx::ValueInfoProto &info : *list)
        if (info.type().value_case() != onnx::TypeProto::VALUE_NOT_SET)
          declarations[info.name()] = &info.type();
    outputs = llvm::map_to_vector(graph.output(), getName);
    return llvm::Error::success();
  }
};

class Importer {
public:
  Importer(func::FuncOp function, Model &model, StringRef modelPath)
      : function(function), body(*function.addEntryBlock()), context(*function.getContext()),
        ir(&context), model(model), modelPath(modelPath) {}

  LogicalResult run(onnx::ModelProto &proto, const OnnxOptions &options) {
    onnx::GraphProto &graph = *proto.mutable_graph();
    if (llvm::Error error = model.checkSupport(graph.node()))
      return emitError() << llvm::toString(std::move(error));
    if (options.onInterface)
      options.onInterface(describeInterface(proto));
    Scope scope{.block = &body, .opset = model.opset};
    if (llvm::Error error = scope.addGraph(graph))
      return emitError() << llvm::toString(std::move(error));
    if (failed(addInputs(graph, options, scope)))
      return failure();
    unreadLibraries = options.libraries;
    if (failed(addNodes(*graph.mutable_node(), scope)))
      return failure();
    return addOutputs(graph, scope);
  }

private:
  /// A node that knows its place in the model.
  class PlacedNode final : public Node {
  public:
    PlacedNode(Importer &importer, onnx::NodeProto &proto, Scope &scope, StringRef kind,
               NameLoc location)
        : Node(*scope.block, kind, location, importer.known, importer.narrow, scope.opset,
               proto.output_size()),
          importer(importer), proto(proto), scope(scope) {
      number = importer.nodeCount++;
      trip = emit.tensor(scope.trip);
    }

    onnx::GraphProto *getGraph(StringRef name) override {
      ignore({name});
      for (AttributeProto &attribute : *proto.mutable_attribute())
        if (attribute.name() == name && attribute.has_g())
          return attribute.mutable_g();
      refuse("lacks the attribute '{0}'", name);
      return nullptr;
    }

    Results readGraph(StringRef name, ArrayRef<Tensor> inputs, Tensor ownTrip) override {
      onnx::GraphProto *graph = getGraph(name);
      if (hasFailed())
        return {};
      ownTrip = ownTrip ? spreadBits((trip ? trip + ownTrip : ownTrip) + 1) : trip;
      FailureOr<Results> outputs = importer.addGraph(*this, *graph, inputs, ownTrip, scope);
      isReported = failed(outputs);
      return isReported ? refuse("its '{0}' cannot be read", name) : *outputs;
    }

    const onnx::NodeProto *findOnlyReader(size_t output) override {
      if (output >= resultCount)
        return nullptr;
      const std::string &name = proto.output(static_cast<int>(output));
      auto reader = llvm::find_if(*scope.nodes, [&](const onnx::NodeProto &node) {
        return llvm::is_contained(node.input(), name);
      });
      bool isOnly = countReads(*scope.nodes, name) + llvm::count(scope.outputs, name) == 1;
      return isOnly && reader != scope.nodes->end() ? &*reader : nullptr;
    }

    /// Whether a mistake within one of its graphs has been reported.
    bool isReported = false;

  private:
    Importer &importer;
    onnx::NodeProto &proto;
    Scope &scope;
  };

  InFlightDiagnostic emitError() { return mlir::emitError(function.getLoc()); }
  NameLoc locate(const Twine &name) {
    return NameLoc::get(ir.getStringAttr(name), function.getLoc());
  }
  DictionaryAttr getNameAttrs(StringRef name, Value value, const onnx::TypeProto *declared) {
    NamedAttrList attributes;
    attributes.set(GkDialect::nameAttr, ir.getStringAttr(name));
    SmallVector<StringRef> sizeNames;
    if (declared && std::ssize(shapeOf(value)) == declared->tensor_type().shape().dim_size())
      for (auto [size, dim] : llvm::zip(shapeOf(value), declared->tensor_type().shape().dim()))
        sizeNames.push_back(ShapedType::isDynamic(size) ? StringRef(dim.dim_param()) : "");
    if (!llvm::all_of(sizeNames, std::mem_fn(&StringRef::empty)))
      attributes.set(sizeNamesAttr, ir.getStrArrayAttr(sizeNames));
    return attributes.getDictionary(&context);
  }

  //===--------------------------------------------------------------------===//
  // Inputs and outputs
  //===--------------------------------------------------------------------===//

  LogicalResult addArgument(const Input &input, const OnnxOptions &options) {
    const std::string &name = input.info->name();
    Expected<RankedTensorType> type =
        getTensorType(input.shape, input.info->type().tensor_type().elem_type(), context);
    if (!type)
      return emitError() << "input " << quote(name) << ": " << llvm::toString(type.takeError());
    Value argument = body.addArgument(*type, locate(name));
    argumentAttrs.push_back(getNameAttrs(name, argument, &input.info->type()));
    if (input.given && type->getNumElements() <= maxFoldedElements &&
        std::ssize(input.given->bytes) ==
            type->getNumElements() * getElementBytes(type->getElementType()))
      known.assume(argument, getDense(*type, input.given->bytes), [&options, &name] {
        if (options.onElementsUsed)
          options.onElementsUsed(name);
      });
    return success();
  }

  LogicalResult addInputs(const onnx::GraphProto &graph, const OnnxOptions &options, Scope &scope) {
    auto hasDefault = [&](StringRef name) { return scope.initializers.contains(name); };
    FailureOr<ModelInputs> read = readInputs(graph, options, hasDefault, function.getLoc());
    if (failed(read))
      return failure();
    fixedSizes = std::move(read->fixedSizes);
    ArrayRef<Input> inputs = read->inputs;
    if (llvm::any_of(inputs,
                     [&](const Input &input) { return failed(addArgument(input, options)); }))
      return failure();
    SmallVector<Value> values(body.getArguments());
    gk::Builder emit(OpBuilder::atBlockEnd(&body), function.getLoc());
    tieSizes(emit, values,
             llvm::map_to_vector(inputs, [](const Input &input) { return input.symbols; }));
    for (auto [input, value] : llvm::zip_equal(inputs, values))
      scope.values[input.info->name()] = value;
    if (read->takesSeed) {
      Value seed = body.addArgument(RankedTensorType::get({}, ir.getI64Type()), locate(seedName));
      argumentAttrs.push_back(getNameAttrs(seedName, seed, nullptr));
      scope.trip = spreadBits(emit.tensor(seed)).getValue();
    }
    return success();
  }

  /// Another type is a mistake. Another shape is not: tools that edit a model leave stale ones, and
  /// ONNX Runtime accepts those.
  llvm::Error checkDeclaration(StringRef name, Value value, const onnx::TypeProto *declared) {
    if (!declared)
      return llvm::Error::success();
    if (!declared->has_tensor_type())
      return mistake("{0} is {1}, but is declared as no tensor", quote(name), value.getType());
    int64_t code = declared->tensor_type().elem_type();
    if (code == onnx::TensorProto::UNDEFINED)
      return llvm::Error::success();
    if (const NarrowType *type = NarrowType::find(code))
      return type == narrow.lookup(value)
                 ? llvm::Error::success()
                 : mistake("{0} is declared with elements of {1}, but has others", quote(name),
                           type->name);
    Expected<Type> element = getElementType(code, context);
    if (!element)
      return mistake("{0}: {1}", quote(name), llvm::toString(element.takeError()));
    if (*element != getElementTypeOrSelf(value))
      return mistake("{0} is {1}, but is declared with elements of {2}", quote(name),
                     value.getType(), *element);
    return llvm::Error::success();
  }

  void warnOfStaleShape(StringRef name, Value value, const onnx::TypeProto *declared) {
    if (!declared || !declared->tensor_type().has_shape())
      return;
    Shape shape = getDeclaredShape(declared->tensor_type());
    if (failed(verifyCompatibleShape(shape, shapeOf(value))))
      emitWarning(function.getLoc())
          << "output " << quote(name) << " has shape " << formatShape(shapeOf(value))
          << ", but is declared with " << formatShape(shape);
  }

  LogicalResult addOutputs(const onnx::GraphProto &graph, Scope &scope) {
    llvm::SetVector<StringRef> names;
    for (const onnx::ValueInfoProto &output : graph.output())
      names.insert(output.name());
    if (names.empty())
      return emitError() << "the graph has no output";
    SmallVector<Value> results;
    SmallVector<DictionaryAttr> resultAttrs;
    for (StringRef name : names) {
      Expected<Value> value = lookUp(name, scope);
      if (!value)
        return emitError() << "output " << llvm::toString(value.takeError());
      const onnx::TypeProto *declared = scope.declarations.lookup(name);
      if (!isa<RankedTensorType>(value->getType()))
        return emitError() << "output " << quote(name)
                           << ": sequences and optionals are supported only within a model";
      if (llvm::Error error = checkDeclaration(name, *value, declared))
        return emitError() << "output " << llvm::toString(std::move(error));
      if (const NarrowType *type = narrow.lookup(*value))
        return emitError() << "output " << quote(name) << ": element type " << type->name
                           << " is supported only within a model";
      warnOfStaleShape(name, *value, declared);
      results.push_back(*value);
      resultAttrs.push_back(getNameAttrs(name, *value, declared));
    }
    finishFunction(function, results, argumentAttrs, resultAttrs);
    return success();
  }

  //===--------------------------------------------------------------------===//
  // Names, tensors and attributes
  //===--------------------------------------------------------------------===//

  /// A function's tensors are met at each call, but their data is taken only once.
  Expected<ElementsAttr> getTensor(onnx::TensorProto &tensor) {
    ElementsAttr &value = tensors[&tensor];
    if (!value)
      if (llvm::Error error = takeTensor(tensor, modelPath, context).moveInto(value))
        return llvm::createStringError("tensor " + quote(tensor.name()) + ": " +
                                       llvm::toString(std::move(error)));
    return value;
  }

  /// An initializer becomes a constant where it is first read, but outside all branches and loops.
  Expected<Value> lookUp(StringRef name, Scope &innermost) {
    for (Scope *scope = &innermost; scope; scope = scope->parent) {
      if (auto found = scope->values.find(name); found != scope->values.end())
        return found->second;
      onnx::TensorProto *initializer = scope->initializers.lookup(name);
      if (!initializer)
        continue;
      Expected<ElementsAttr> tensor = getTensor(*initializer);
      if (!tensor)
        return tensor.takeError();
      gk::Builder emit(OpBuilder::atBlockEnd(&body), locate(name));
      Tensor value = emit.constant(*tensor);
      const NarrowType *type = NarrowType::find(initializer->data_type());
      if (!type)
        return scope->values[name] = value.getValue();
      // Only a kernel of the same block can unpack it as it reads.
      emit.getOpBuilder().setInsertionPointToEnd(innermost.block);
      value = type->decode(value, Shape(initializer->dims().begin(), initializer->dims().end()));
      narrow[value.getValue()] = type;
      return innermost.values[name] = value.getValue();
    }
    return llvm::createStringError("tensor " + quote(name) +
                                   " is no input, no initializer and no output of a node");
  }

  /// One of a narrow type is a dictionary, which `Node::getTensorAttribute` decodes.
  Attribute readTensorAttribute(onnx::TensorProto &tensor, Node &op) {
    ElementsAttr data = op.emit.check(getTensor(tensor)).value_or(nullptr);
    if (!data || !NarrowType::find(tensor.data_type()))
      return data;
    Shape shape(tensor.dims().begin(), tensor.dims().end());
    return ir.getDictionaryAttr({{"bytes", data},
                                 {"shape", ir.getDenseI64ArrayAttr(shape)},
                                 {"type", ir.getI64IntegerAttr(tensor.data_type())}});
  }

  /// A graph, or a kind that no rule reads, becomes a unit attribute.
  Attribute readAttribute(AttributeProto &attribute, Node &op) {
    auto getReal = [&](float real) -> Attribute { return ir.getF64FloatAttr(real); };
    auto getText = [&](const std::string &text) -> Attribute { return ir.getStringAttr(text); };
    // The oldest models do not give the kind.
    auto is = [&](AttributeProto::AttributeType kind, bool isPresent) {
      return attribute.type() == kind || isPresent;
    };
    if (is(AttributeProto::INT, attribute.has_i()))
      return ir.getI64IntegerAttr(attribute.i());
    if (is(AttributeProto::FLOAT, attribute.has_f()))
      return getReal(attribute.f());
    if (is(AttributeProto::STRING, attribute.has_s()))
      return getText(attribute.s());
    if (is(AttributeProto::INTS, attribute.ints_size() > 0))
      return ir.getI64ArrayAttr(Shape(attribute.ints().begin(), attribute.ints().end()));
    if (is(AttributeProto::FLOATS, attribute.floats_size() > 0))
      return ir.getArrayAttr(llvm::map_to_vector(attribute.floats(), getReal));
    if (is(AttributeProto::STRINGS, attribute.strings_size() > 0))
      return ir.getArrayAttr(llvm::map_to_vector(attribute.strings(), getText));
    if (attribute.has_t())
      return readTensorAttribute(*attribute.mutable_t(), op);
    return ir.getUnitAttr();
  }

  /// Adds those of `protos` that the op does not have yet.
  void addAttributes(Node &op, google::protobuf::RepeatedPtrField<AttributeProto> &protos,
                     const Scope &scope) {
    NamedAttrList attributes(op.attributes);
    llvm::StringSet<> names;
    for (AttributeProto &proto : protos) {
      const std::string &reference = proto.ref_attr_name();
      if (proto.name().empty())
        op.refuse("has an attribute without a name");
      else if (!names.insert(proto.name()).second)
        op.refuse("has the attribute {0} twice", quote(proto.name()));
      else if (!reference.empty() && !scope.callAttributes)
        op.refuse("attribute {0} refers to one of a function, but is in none", quote(proto.name()));
      Attribute value = reference.empty()      ? readAttribute(proto, op)
                        : scope.callAttributes ? scope.callAttributes.get(reference)
                                               : nullptr;
      if (value && !op.hasFailed() && !op.attributes.get(proto.name()))
        attributes.append(proto.name(), value);
    }
    op.attributes = attributes.getDictionary(&context);
  }

  //===--------------------------------------------------------------------===//
  // Nodes
  //===--------------------------------------------------------------------===//

  /// Imports `nodes` in the scope `inner`, as the body of `op`.
  FailureOr<Results> addBody(Node &op, Nodes &nodes, Scope &inner) {
    if (inner.depth > maxNesting)
      op.refuse("calls and branches nest past the limit of {0} levels", maxNesting);
    if (failed(op.finish()) || failed(addNodes(nodes, inner)))
      return failure();
    Results results;
    for (const std::string &name : inner.outputs)
      results.push_back(op.emit.tensor(op.emit.check(lookUp(name, inner)).value_or(Value())));
    return results;
  }

  FailureOr<Results> addCall(Node &op, Function &callee, const std::string &label, Scope &scope) {
    addAttributes(op, callee.defaults, scope);
    op.ignore(llvm::to_vector_of<StringRef>(callee.proto->attribute()));
    for (const AttributeProto &attribute : callee.defaults)
      op.ignore({attribute.name()});
    op.checkConsumed({});
    Scope inner{.block = scope.block,
                .trip = scope.trip,
                .opset = callee.opset,
                .depth = scope.depth + 1,
                .path = label + "/",
                .callAttributes = op.attributes};
    for (const onnx::ValueInfoProto &info : callee.declarations)
      inner.declarations[info.name()] = &info.type();
    if (std::cmp_greater(op.operands.size(), callee.proto->input_size()))
      op.refuse("has {0} inputs, but the function takes {1}", op.operands.size(),
                callee.proto->input_size());
    for (auto [position, name] : llvm::enumerate(callee.proto->input()))
      inner.values[name] = op[position].getValue();
    llvm::append_range(inner.outputs, callee.proto->output());
    return addBody(op, *callee.proto->mutable_node(), inner);
  }

  /// Imports a branch or a loop's body, where `op` emits.
  FailureOr<Results> addGraph(Node &op, onnx::GraphProto &graph, ArrayRef<Tensor> inputs,
                              Tensor trip, Scope &scope) {
    if (llvm::Error error = model.checkSupport(graph.node()))
      op.emit.fail(llvm::toString(std::move(error)));
    // A body may be read more than once.
    if (std::cmp_greater(nodeCount, maxNodes))
      op.refuse("with its loops, the model is past the limit of {0} nodes", maxNodes);
    Scope inner{&scope,
                op.emit.getOpBuilder().getInsertionBlock(),
                trip.getValue(),
                scope.opset,
                scope.depth + 1,
                scope.path,
                scope.callAttributes};
    if (llvm::Error error = inner.addGraph(graph))
      op.emit.fail(llvm::toString(std::move(error)));
    auto names = llvm::map_to_vector(graph.input(), getName);
    while (names.size() > inputs.size() && inner.initializers.contains(names.back()))
      names.pop_back();
    if (names.size() != inputs.size())
      op.refuse("its graph {0} has {1} inputs, but gets {2}", quote(graph.name()), names.size(),
                inputs.size());
    for (auto [name, input] : llvm::zip(names, inputs))
      inner.values[name] = input.getValue();
    FailureOr<Results> outputs = addBody(op, *graph.mutable_node(), inner);
    if (succeeded(outputs) && !llvm::all_of(*outputs, [](Tensor x) { return bool(x); }))
      return op.refuse("an output of its graph {0} is absent", quote(graph.name()));
    return outputs;
  }

  llvm::Error readLibraries() {
    for (; !unreadLibraries.empty(); unreadLibraries.consume_front())
      if (failed(addTemplates(templates, unreadLibraries.front(), context)))
        return mistake("the library {0} cannot be used", quote(unreadLibraries.front()));
    return llvm::Error::success();
  }

  /// The types that the first fitting template gives to the results of `node`.
  Expected<SmallVector<RankedTensorType>> askTemplates(Node &op, const onnx::NodeProto &node) {
    if (llvm::Error error = readLibraries())
      return error;
    auto types = inferResultTypes(templates, getQualifiedType(node), Node::getValues(op.operands),
                                  op.attributes, op.emit.getLoc());
    if (types && types->size() != op.resultCount)
      return mistake("its template has {0} results, not {1}", types->size(), op.resultCount);
    return types;
  }

  /// A `gk.opaque` has no absent operand, so a template could take a later one in its place.
  void noteAbsentInputs(Node &op) {
    Shape absent;
    size_t given = Node::getValues(op.operands).size();
    for (auto [position, operand] : llvm::enumerate(op.operands))
      if (!operand && position < given + absent.size())
        absent.push_back(static_cast<int64_t>(position));
    NamedAttrList attributes(op.attributes);
    if (!absent.empty())
      attributes.set("absent_inputs", ir.getI64ArrayAttr(absent));
    op.attributes = attributes.getDictionary(&context);
  }

  /// A result has its declared type. What that leaves open comes from a template.
  Results addOpaque(Node &op, const onnx::NodeProto &node, const Scope &scope) {
    for (NamedAttribute attribute : op.attributes)
      if (isa<UnitAttr, DictionaryAttr>(attribute.getValue()))
        return op.refuse("attribute {0} is of a kind that is not supported",
                         quote(attribute.getName()));
    noteAbsentInputs(op);
    SmallVector<Type> types;
    SmallVector<RankedTensorType> inferred;
    for (auto [position, name] : llvm::enumerate(node.output())) {
      const onnx::TypeProto *entry = scope.declarations.lookup(name);
      const auto &declared = (entry ? *entry : onnx::TypeProto::default_instance()).tensor_type();
      if (inferred.empty() && (!declared.has_shape() || declared.elem_type() == 0))
        if (llvm::Error error = askTemplates(op, node).moveInto(inferred))
          return op.refuse("output {0} of {1} needs a type and a shape: the model does not declare "
                           "both in its value_info, and {2}",
                           quote(name), quote(getQualifiedType(node)),
                           llvm::toString(std::move(error)));
      Shape shape =
          declared.has_shape() ? getDeclaredShape(declared) : Shape(inferred[position].getShape());
      for (auto [size, dim] : llvm::zip(shape, declared.shape().dim()))
        if (auto fixed = fixedSizes.find(dim.dim_param()); fixed != fixedSizes.end())
          size = fixed->second;
      std::optional<RankedTensorType> type = op.emit.check(
          declared.elem_type() != 0 ? getTensorType(shape, declared.elem_type(), context)
                                    : getTensorType(shape, inferred[position].getElementType()));
      if (!type)
        return {};
      types.push_back(*type);
    }
    return op.createOpaque(getQualifiedType(node), types);
  }

  FailureOr<Results> apply(Node &op, onnx::NodeProto &node, const std::string &label,
                           Scope &scope) {
    if (Function *callee = model.findFunction(node))
      return addCall(op, *callee, label, scope);
    const Rule *rule = findRule(getQualifiedType(node));
    for (auto [position, operand] : llvm::enumerate(op.operands))
      if (!isTensor(operand) && (!rule || takesOnlyTensors(*rule, position)))
        return op.refuse("operand {0} is a sequence or an empty optional, but must be a tensor",
                         position);
    if (!isStandard(node)) {
      if (llvm::Error error = rule ? readLibraries() : llvm::Error::success())
        return op.refuse("{0}", llvm::toString(std::move(error)));
      // A user's template comes before our rule.
      if (!rule || !templates.lookup(getQualifiedType(node)).empty())
        return addOpaque(op, node, scope);
    } else if (op.opset == 0) {
      return op.refuse("the model imports no opset of the standard domain");
    } else if (op.opset > newestOpset && !hasSettledMeaning(node.op_type())) {
      return op.refuse("its definition in opset {0} is unknown: the newest known opset is {1}",
                       op.opset, newestOpset);
    }
    if (!op.matchSignature(rule->signature))
      return Results();
    // ONNX's checker leaves such names to the program that wrote them.
    for (NamedAttribute attribute : op.attributes)
      if (attribute.getName().strref().starts_with("__"))
        op.ignore({attribute.getName()});
    // A hint to reuse memory, which many ops had.
    if (op.opset < 6)
      op.ignore({"consumed_inputs"});
    Results results = rule->apply(op);
    op.checkConsumed(results);
    if (const NarrowType *type = op.getNarrowType(op[0]); type && onlyMovesElements(rule->name))
      for (Tensor &result : results)
        result = op.withNarrowType(result, type);
    return results;
  }

  LogicalResult addNode(onnx::NodeProto &node, Scope &scope) {
    std::string label = scope.path + getLabel(node);
    std::string kind = findRule(getQualifiedType(node)) ? node.op_type() + " node" : "node";
    PlacedNode op(*this, node, scope, kind, locate(label));
    for (const std::string &name : node.input())
      op.operands.push_back(op.emit.tensor(
          name.empty() ? Value() : op.emit.check(lookUp(name, scope)).value_or(Value())));
    addAttributes(op, *node.mutable_attribute(), scope);
    FailureOr<Results> results = op.hasFailed() ? Results() : apply(op, node, label, scope);
    if (failed(results) || op.isReported)
      return failure();
    for (auto [position, name] : llvm::enumerate(node.output())) {
      if (name.empty())
        continue;
      Tensor result = position < results->size() ? (*results)[position] : Tensor();
      if (!result)
        op.refuse("output {0} ({1}) is not supported", position, quote(name));
      else if (isTensor(result) && result.getRank() > limits::maxRank)
        op.refuse("rank {0} is past the limit of {1}", result.getRank(), limits::maxRank);
      if (scope.initializers.contains(name) ||
          !scope.values.try_emplace(name, result.getValue()).second)
        op.refuse("defines {0}, which is defined already", quote(name));
      // A function may be called with other types than it declares.
      const onnx::TypeProto *declared = scope.declarations.lookup(name);
      if (declared && declared->has_optional_type())
        declared = &declared->optional_type().elem_type();
      if (result && isTensor(result) && !scope.callAttributes)
        if (llvm::Error error = checkDeclaration(name, result.getValue(), declared))
          op.emit.fail(llvm::toString(std::move(error)));
    }
    return op.finish();
  }

  LogicalResult addNodes(Nodes &nodes, Scope &scope) {
    scope.nodes = &nodes;
    return success(llvm::all_of(
        nodes, [&](onnx::NodeProto &node) { return succeeded(addNode(node, scope)); }));
  }

  func::FuncOp function;
  Block &body;
  MLIRContext &context;
  OpBuilder ir;
  Model &model;
  StringRef modelPath;
  KnownValues known;
  NarrowValues narrow;
  int64_t nodeCount = 0;
  /// The symbols whose sizes are static.
  std::map<std::string, int64_t> fixedSizes;
  std::map<const onnx::TensorProto *, ElementsAttr> tensors;
  SmallVector<DictionaryAttr> argumentAttrs;
  ExpanderRegistry templates;
  /// They are read when first needed.
  ArrayRef<std::string> unreadLibraries;
};

} // namespace

/// Parsing from a stream keeps the weights in memory only once.
static Expected<Model> parseModel(google::protobuf::io::ZeroCopyInputStream &stream,
                                  onnx::ModelProto &proto) {
  const void *data = nullptr;
  if (int size = 0; stream.Next(&data, &size)) {
    if (StringRef(static_cast<const char *>(data), size).starts_with(lfsPointerStart))
      return mistake("not an ONNX model: it {0}", lfsPointerAdvice);
    stream.BackUp(size);
  }
  if (!proto.ParseFromZeroCopyStream(&stream))
    return mistake("not an ONNX model, or a truncated one: it is no valid protocol buffer");
  return Model::get(proto);
}

/// `path` is empty unless the model comes from a file.
static OwningOpRef<ModuleOp> importModel(google::protobuf::io::ZeroCopyInputStream &stream,
                                         StringRef name, StringRef path, MLIRContext &context,
                                         const OnnxOptions &options) {
  context.loadDialect<GkDialect, func::FuncDialect>();
  Location location = FileLineColLoc::get(&context, name, 0, 0);
  onnx::ModelProto proto;
  Expected<Model> model = parseModel(stream, proto);
  if (!model) {
    emitError(location) << llvm::toString(model.takeError());
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  auto function = func::FuncOp::create(location, "main", FunctionType::get(&context, {}, {}));
  module->push_back(function);
  if (options.onDataFile)
    llvm::for_each(listDataFiles(proto.graph(), path), options.onDataFile);
  if (failed(Importer(function, *model, path).run(proto, options)) ||
      failed(declareOverwrites(function, options.overwrites)))
    return nullptr;
  return module;
}

OwningOpRef<ModuleOp> gk::importOnnx(StringRef path, MLIRContext &context,
                                     const OnnxOptions &options) {
  std::ifstream file(path.str(), std::ios::binary);
  if (file.peek(); !file.is_open() || file.bad()) {
    emitError(FileLineColLoc::get(&context, path, 0, 0))
        << "cannot read: " << llvm::errnoAsErrorCode().message();
    return nullptr;
  }
  google::protobuf::io::IstreamInputStream stream(&file);
  return importModel(stream, path, path, context, options);
}

OwningOpRef<ModuleOp> gk::importOnnx(llvm::MemoryBufferRef model, MLIRContext &context,
                                     const OnnxOptions &options) {
  if (model.getBufferSize() > INT_MAX) {
    emitError(FileLineColLoc::get(&context, model.getBufferIdentifier(), 0, 0))
        << "the model has " << model.getBufferSize() << " bytes: the limit is " << INT_MAX;
    return nullptr;
  }
  google::protobuf::io::ArrayInputStream stream(model.getBufferStart(),
                                                static_cast<int>(model.getBufferSize()));
  return importModel(stream, model.getBufferIdentifier(), "", context, options);
}

// Writes a function as kernel JSON: its tensors' names, its sizes, and which file holds each op.

#include "Translate/KernelJson.h"

#include "Description.h"
#include "Dialect/Fallback.h"
#include "Dialect/Resources.h"
#include "Dialect/Sizes.h"
#include "Expand/Expand.h"
#include "ExportedOps.h"
#include "gk/Dialect/Shapes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;
using namespace gk::kernel_json;
namespace json = llvm::json;

static bool isTensor(Type type) { return isa<RankedTensorType>(type); }

namespace {

using SizeKey = std::pair<Value, int64_t>;

/// Names dynamic sizes, alike where they are known or checked to be equal.
class SizeNames {
public:
  explicit SizeNames(Block &body) {
    for (auto same : body.getOps<SameSizeOp>()) {
      SizeKey lhs = find(findSizeSource(same.getLhs())), rhs = find(findSizeSource(same.getRhs()));
      if (!rhs.first)
        std::swap(lhs, rhs);
      equals[{same, 0}] = lhs;
      if (rhs.first && rhs != lhs)
        equals[rhs] = lhs;
    }
  }

  /// A constant size has a null value.
  SizeKey find(SizeSource source) const {
    SizeKey key{source.value, source.number};
    for (auto next = equals.find(key); next != equals.end(); next = equals.find(key))
      key = next->second;
    return key;
  }
  SizeKey find(Value tensor, int64_t axis) const { return find(findSizeSource(tensor, axis)); }

  std::string getName(SizeKey key) {
    if (!key.first)
      return std::to_string(key.second);
    return "s" + std::to_string(numbers.try_emplace(key, numbers.size()).first->second);
  }

  /// Whether `size` is what some of `sizes` broadcast to.
  bool isBroadcastOf(SizeKey size, ArrayRef<SizeKey> sizes, int depth = 0) const {
    constexpr int maxDepth = 8;
    if (size == SizeKey(nullptr, 1) || llvm::is_contained(sizes, size))
      return true;
    auto joined = size.first ? size.first.getDefiningOp<BroadcastSizeOp>() : nullptr;
    return joined && depth < maxDepth &&
           llvm::all_of(
               joined.getOperands(),
               [&](Value part) {
                 return isBroadcastOf(find(findSizeSource(part)), sizes, depth + 1);
               });
  }

private:
  DenseMap<SizeKey, SizeKey> equals;
  DenseMap<SizeKey, size_t> numbers;
};

/// One JSON file.
struct Document {
  llvm::SetVector<Value> inputs;
  json::Array ops, outputs;
  /// The values that its ops give.
  DenseSet<Value> defined;
  /// The sizes of its tensors so far.
  DenseSet<SizeKey> sizes;
  /// Whether its ops are those that the target cannot run.
  bool isFallback = false;
};

class Exporter {
public:
  Exporter(func::FuncOp function, KernelJsonFiles files)
      : function(function), body(function.front()), files(files) {}

  FailureOr<std::vector<std::string>> run(StringRef name) {
    if (files == KernelJsonFiles::One)
      refuseMixture();
    if (hasFailed || failed(legalize()))
      return failure();
    placeOps();
    symbols.emplace(body);
    nameBoundary();
    for (Operation &op : body.without_terminator())
      if (llvm::any_of(op.getResultTypes(), isTensor) && !isDeferred(&op))
        addOp(&op, documents[places.lookup(&op)]);
    addResults();
    if (hasFailed)
      return failure();
    std::vector<std::string> texts;
    for (Document &document : documents)
      if (!document.ops.empty() || documents.size() == 1)
        texts.push_back(print(document, files == KernelJsonFiles::One
                                            ? name.str()
                                            : (name + "_" + Twine(texts.size())).str()));
    return texts;
  }

private:
  /// Leaves only ops that the format has. A kernel then just groups its ops: they read the
  /// function's values, so that expanders see where sizes come from.
  LogicalResult legalize() {
    for (auto kernel : body.getOps<KernelOp>()) {
      Block &block = kernel.getRegion().front();
      for (auto [argument, input] : llvm::zip_equal(block.getArguments(), kernel.getInputs()))
        argument.replaceAllUsesWith(input);
      kernel->replaceAllUsesWith(block.getTerminator()->getOperands());
    }
    return expand(function, ExpanderRegistry::builtin(),
                  {.target = Target::forWriter("kernel JSON", findObstacle)});
  }

  /// Gives each op a document. What lies between kernels goes with its first reader, and what
  /// follows them all goes last.
  void placeOps() {
    placeKernels();
    size_t rest = addDocument(/*isFallback=*/false);
    for (Operation &op : llvm::reverse(body)) {
      size_t first = rest;
      for (Operation *user : op.getUsers())
        if (size_t place = places.lookup(user); place < first)
          first = documents[place].isFallback && place > 0 ? place - 1 : place;
      places.try_emplace(&op, first);
    }
    // The copies and writes at the end may be of tensors that the target cannot hold.
    if (llvm::any_of(documents, std::mem_fn(&Document::isFallback)))
      addDocument(/*isFallback=*/false);
  }

  /// A fallback document follows a spare one, for the target's ops that only lead up to it.
  size_t addDocument(bool isFallback) {
    if (files == KernelJsonFiles::PerKernel)
      documents.resize(documents.size() + (isFallback ? 2 : 1));
    else
      documents.resize(1);
    documents.back().isFallback |= isFallback;
    return documents.size() - 1;
  }

  /// Gives a document to each kernel, and to each fallback op with the parts that it came to.
  void placeKernels() {
    bool followsPart = false;
    for (Operation &op : llvm::make_early_inc_range(body)) {
      if (auto kernel = dyn_cast<KernelOp>(op)) {
        inlineKernel(kernel, addDocument(isForFallback(kernel)));
        followsPart = false;
      } else if (isForFallback(&op)) {
        bool isPart = op.hasAttr(GkDialect::fallbackPartAttr);
        places[&op] = isPart && followsPart ? documents.size() - 1 : addDocument(true);
        followsPart = isPart;
      } else if (isWork(&op)) {
        followsPart = false;
      }
    }
  }

  void inlineKernel(KernelOp kernel, size_t place) {
    for (Operation &op : llvm::make_early_inc_range(kernel.getBody()->without_terminator())) {
      op.moveBefore(kernel);
      places[&op] = place;
    }
    kernel.erase();
  }

  static bool isWork(Operation *op) {
    return isa<KernelOp>(op) || (llvm::any_of(op->getResultTypes(), isTensor) &&
                                 !op->hasTrait<trait::NoWork>() && !isCheck(op));
  }

  /// One file is one kernel, for the target or for its fallback.
  void refuseMixture() {
    auto work = llvm::make_filter_range(llvm::make_pointer_range(body), isWork);
    if (auto fallback = llvm::find_if(work, isForFallback);
        fallback != work.end() && !llvm::all_of(work, isForFallback))
      fail(*fallback, "it falls back, so it cannot share a file with the target's ops; write a "
                      "file for each kernel, with --kernel-dir");
  }

  bool comesFromFallback(Value value) {
    Operation *producer = value.getDefiningOp();
    return producer && isWork(producer) && documents[places.lookup(producer)].isFallback;
  }

  void fail(Operation *op, const Twine &cause) {
    if (!std::exchange(hasFailed, true))
      emitError(op->getLoc()) << "cannot export '" << op->getName() << "': " << cause;
  }

  std::string claimName(const std::string &wanted) {
    std::string name = wanted;
    while (!taken.insert(name).second)
      name = wanted + "_" + std::to_string(taken.size() + ++clashes);
    return name;
  }

  void nameBoundary() {
    for (BlockArgument argument : body.getArguments()) {
      unsigned index = argument.getArgNumber();
      auto name = function.getArgAttrOfType<StringAttr>(index, GkDialect::nameAttr);
      names[argument] = claimName(name ? name.str() : "arg" + std::to_string(index));
      if (files == KernelJsonFiles::One)
        documents.front().inputs.insert(argument);
      noteSizes(argument, files == KernelJsonFiles::One ? &documents.front() : nullptr);
    }
    for (auto [index, value] : llvm::enumerate(body.getTerminator()->getOperands())) {
      auto given = function.getResultAttrOfType<StringAttr>(index, GkDialect::nameAttr);
      std::string name = given ? given.str() : "result" + std::to_string(index);
      Value target = getTarget(index);
      // An input that is written, or returned as it is, may stand for the result.
      bool isInput = names.lookup(target ? target : value) == name && (target || !isWritten(value));
      resultNames.push_back(isInput ? name : claimName(name));
      if (!target && !isDeferred(value.getDefiningOp()))
        names.try_emplace(value, resultNames.back());
    }
  }

  /// The argument that a result overwrites, or null.
  Value getTarget(size_t result) {
    auto index = function.getResultAttrOfType<IntegerAttr>(result, GkDialect::overwritesAttr);
    return index ? body.getArgument(index.getInt()) : Value();
  }

  bool isWritten(Value value) {
    return isa<BlockArgument>(value) &&
           llvm::any_of(llvm::seq(function.getNumResults()),
                        [&](unsigned result) { return getTarget(result) == value; });
  }

  /// Elementwise ops broadcast by themselves, so these are written only where one is needed.
  /// A broadcast that falls back must stay out of its readers' files.
  bool isDeferred(Operation *op) {
    if (!isa_and_present<BroadcastToOp>(op))
      return isa_and_present<ConstantOp>(op);
    size_t place = places.lookup(op);
    return !documents[place].isFallback || llvm::all_of(op->getUsers(), [&](Operation *user) {
      return places.lookup(user) == place;
    });
  }

  void noteSizes(Value tensor, Document *document = nullptr) {
    for (int64_t axis = 0; axis < tensorType(tensor).getRank(); ++axis) {
      SizeKey size = symbols->find(tensor, axis);
      if (!isDeferred(tensor.getDefiningOp()))
        witnesses.try_emplace(size, tensor);
      if (document)
        document->sizes.insert(size);
    }
  }

  json::Object describe(StringRef name, RankedTensorType type) {
    return json::Object{{"tensor_name", exportText(name)},
                        {"data_type", getDataType(type.getElementType())},
                        {"shape", exportShape(type.getShape())},
                        {"format", "DefaultFormat"}};
  }

  json::Object describe(Value tensor, StringRef name) {
    json::Object desc = describe(name, tensorType(tensor));
    if (!tensorType(tensor).hasStaticShape()) {
      json::Array sizes;
      for (int64_t axis = 0; axis < tensorType(tensor).getRank(); ++axis)
        sizes.push_back(symbols->getName(symbols->find(tensor, axis)));
      desc["symbolic_shape"] = std::move(sizes);
    }
    return desc;
  }

  json::Object describe(Value tensor) {
    std::string &name = names[tensor];
    if (name.empty())
      name = claimTemporary();
    return describe(tensor, name);
  }

  std::string claimTemporary() { return claimName("t" + std::to_string(temporaries++)); }

  /// A splat as one number, or all the elements of another constant.
  json::Object describeConstant(ConstantOp constant) {
    DenseElementsAttr elements = toDense(constant.getValue());
    if (!elements) {
      fail(constant, "its resource holds no data of that size");
      return {};
    }
    RankedTensorType type = constant.getType();
    bool isSplat = elements.isSplat() && !elements.empty();
    if (isSplat && type.getRank() > 0)
      type = type.clone(Shape{1});
    json::Object desc = describe(claimTemporary(), type);
    desc["value"] =
        isSplat ? exportNumber(elements.getSplatValue<Attribute>())
                : json::Array(llvm::map_range(elements.getValues<Attribute>(), exportNumber));
    return desc;
  }

  /// The attributes of a Reshape or a BroadcastTo.
  static json::Array describeShape(json::Array shape) {
    return json::Array{
        json::Object{{"name", "shape"}, {"data_type", "listInt"}, {"value", std::move(shape)}}};
  }

  static bool isSplat(Value value) {
    auto constant = value.getDefiningOp<ConstantOp>();
    return constant && isa<SplatElementsAttr>(constant.getValue()) && !constant.getValue().empty();
  }

  /// `value` as an operand in `document`, which gets what it needs to have it.
  json::Object use(Value value, Document &document) {
    Operation *producer = value.getDefiningOp();
    auto constant = dyn_cast_or_null<ConstantOp>(producer);
    ShapeRef shape = tensorType(value).getShape();
    if (constant && (!isSplat(value) || shape.empty() || shape == ShapeRef(1)))
      return describeConstant(constant);
    if (document.defined.contains(value))
      return describe(value);
    if (constant) {
      append(document, "BroadcastTo", json::Array{describeConstant(constant)},
             describeShape(exportShape(shape)), json::Array{describe(value)});
      document.defined.insert(value);
    } else if (isDeferred(producer)) {
      addOp(producer, document);
    } else if (document.inputs.insert(value)) {
      noteSizes(value, &document);
      if (producer)
        addOutput(value);
    }
    return describe(value);
  }

  void addOutput(Value value) {
    if (outputs.insert(value).second)
      documents[places.lookup(value.getDefiningOp())].outputs.push_back(describe(value));
  }

  /// What `value` repeats.
  Value getRepeated(Value value) {
    auto broadcast = value.getDefiningOp<BroadcastToOp>();
    return broadcast && isDeferred(broadcast) ? broadcast.getInput() : value;
  }

  /// Whether the op's result has its shape even if the operands are not broadcast first.
  bool broadcastsByItself(Operation *op) {
    if (!op->hasTrait<Elementwise>())
      return false;
    int64_t rank = tensorType(op->getResult(0)).getRank();
    return llvm::all_of(llvm::seq(rank), [&](int64_t axis) {
      SmallVector<SizeKey> sizes;
      for (Value operand : op->getOperands()) {
        Value source = getRepeated(operand);
        int64_t own = axis - rank + tensorType(source).getRank();
        if (own >= 0 && !isSplat(source))
          sizes.push_back(symbols->find(source, own));
      }
      return !sizes.empty() && symbols->isBroadcastOf(symbols->find(op->getResult(0), axis), sizes);
    });
  }

  /// A reader finds a dynamic size by its symbol, or as the one that a reshape leaves open. A
  /// tensor of an earlier file becomes an input for the sake of its symbol.
  void checkSizes(Operation *op, Document &document) {
    Value result = op->getResult(0);
    auto isMissing = [&](SizeKey size) { return size.first && !document.sizes.contains(size); };
    auto sizes = llvm::map_to_vector(llvm::seq(tensorType(result).getRank()),
                                     [&](int64_t axis) { return symbols->find(result, axis); });
    auto isReadable = [&] {
      return llvm::count_if(sizes, isMissing) <= (isa<ReshapeOp>(op) ? 1 : 0);
    };
    for (SizeKey size : sizes) {
      Value witness = witnesses.lookup(size);
      if (!isReadable() && isMissing(size) && witness &&
          (isa<BlockArgument>(witness) ||
           &documents[places.lookup(witness.getDefiningOp())] < &document))
        use(witness, document);
    }
    if (!isReadable())
      fail(op, "it has a computed size, which no earlier tensor has");
  }

  static void append(Document &document, StringRef name, json::Array operands,
                     json::Array attributes, json::Array results) {
    json::Array groups;
    if (name == "Concat" || name == "AddN")
      groups.push_back(std::move(operands));
    else
      for (json::Value &operand : operands)
        groups.push_back(json::Array{std::move(operand)});
    document.ops.push_back(json::Object{{"name", exportText(name)},
                                        {"attr", std::move(attributes)},
                                        {"input_desc", std::move(groups)},
                                        {"output_desc", std::move(results)}});
  }

  /// A vector as one column, which is how MindSpore's scatters take their indices.
  json::Object addColumn(const json::Object &vector, Document &document) {
    json::Object column = vector;
    column.erase("value");
    column["tensor_name"] = claimTemporary();
    column.getArray("shape")->push_back(1);
    if (json::Array *sizes = column.getArray("symbolic_shape"))
      sizes->push_back("1");
    append(document, "Reshape", json::Array{json::Object(vector)},
           describeShape(*column.getArray("shape")), json::Array{json::Object(column)});
    return column;
  }

  void addOp(Operation *op, Document &document) {
    llvm::Expected<ExportedOp> exported = describeOp(op);
    if (!exported)
      return fail(op, llvm::toString(exported.takeError()));
    bool isImplicit = isa<BroadcastToOp>(op) || broadcastsByItself(op);
    json::Array operands, results;
    for (Value operand : exported->operands) {
      // A chain of broadcasts is one broadcast.
      while (isa<BroadcastToOp>(op) && getRepeated(operand) != operand)
        operand = getRepeated(operand);
      Value source = isImplicit ? getRepeated(operand) : operand;
      operands.push_back(isImplicit && isSplat(source)
                             ? describeConstant(source.getDefiningOp<ConstantOp>())
                             : use(source, document));
    }
    if (isa<ScatterOp>(op))
      operands[1] = addColumn(*operands[1].getAsObject(), document);
    if (isa<ReshapeOp, BroadcastToOp>(op))
      checkSizes(op, document);
    for (Value result : op->getResults()) {
      results.push_back(describe(result));
      document.defined.insert(result);
      noteSizes(result, &document);
    }
    append(document, exported->name, std::move(operands), std::move(exported->attributes),
           std::move(results));
  }

  /// `value` under another name.
  json::Object addCopy(Value value, StringRef name) {
    Document &last = documents.back();
    last.isFallback |= comesFromFallback(value);
    append(last, "Reshape", json::Array{use(value, last)},
           describeShape(exportShape(tensorType(value).getShape())),
           json::Array{describe(value, name)});
    return describe(value, name);
  }

  /// Inputs are written last, once every reader has seen their old values.
  void addResults() {
    Document &last = documents.back();
    SmallVector<std::pair<size_t, json::Object>> writes;
    for (auto [index, value] : llvm::enumerate(body.getTerminator()->getOperands())) {
      if (getTarget(index))
        writes.emplace_back(index,
                            isWritten(value) ? addCopy(value, claimTemporary()) : use(value, last));
      else if (names.lookup(value) != resultNames[index])
        last.outputs.push_back(addCopy(value, resultNames[index]));
      else if (isa<BlockArgument>(value))
        last.outputs.push_back(use(value, last));
      else
        addOutput(value);
    }
    for (auto &[index, value] : writes) {
      Value target = getTarget(index);
      last.isFallback |= comesFromFallback(body.getTerminator()->getOperand(index));
      bool isFake = resultNames[index] == names.lookup(target);
      json::Object result = describe(target, isFake ? claimTemporary() : resultNames[index]);
      json::Object attribute{{"name", "fake_output"}, {"data_type", "bool"}, {"value", isFake}};
      append(last, "InplaceAssign",
             json::Array{use(target, last), json::Object(value), json::Object(value)},
             json::Array{std::move(attribute)}, json::Array{json::Object(result)});
      last.outputs.push_back(std::move(result));
    }
  }

  /// One line for each input, op and output.
  std::string print(const Document &document, StringRef name) {
    json::Array inputs;
    for (Value input : document.inputs)
      inputs.push_back(json::Array{describe(input)});
    std::string text;
    llvm::raw_string_ostream out(text);
    out << R"({"composite":true,"platform":"AKG","process":"cpu",)"
        << (document.isFallback ? R"("fallback":true,)" : "") << R"("op":)" << exportText(name);
    auto printList = [&](StringRef key, const json::Array &items) {
      out << ",\n\"" << key << "\":[\n";
      llvm::interleave(items, out, ",\n");
      out << "]";
    };
    printList("input_desc", inputs);
    printList("op_desc", document.ops);
    printList("output_desc", document.outputs);
    out << "}\n";
    return text;
  }

  func::FuncOp function;
  Block &body;
  KernelJsonFiles files;
  std::vector<Document> documents;
  /// The index of each op's document.
  DenseMap<Operation *, size_t> places;
  DenseSet<Value> outputs;

  std::optional<SizeNames> symbols;
  /// The first tensor that has each size.
  DenseMap<SizeKey, Value> witnesses;

  DenseMap<Value, std::string> names;
  std::vector<std::string> resultNames;
  llvm::StringSet<> taken;
  size_t temporaries = 0, clashes = 0;
  bool hasFailed = false;
};

} // namespace

FailureOr<std::vector<std::string>> gk::exportKernelJson(ModuleOp module, KernelJsonFiles files) {
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  if (functions.size() != 1)
    return emitError(module.getLoc())
           << "a kernel is one function, but the module has " << functions.size();
  OwningOpRef<func::FuncOp> function = functions.front().clone();
  if (!function->getBody().hasOneBlock() || function->getNumResults() == 0)
    return emitError(function->getLoc()) << "a kernel needs a body of one block, and a result";
  auto isExportable = [](Type type) {
    return isTensor(type) && !getDataType(getElementTypeOrSelf(type)).empty();
  };
  for (ArrayRef<Type> types : {function->getArgumentTypes(), function->getResultTypes()})
    if (const Type *other = llvm::find_if_not(types, isExportable); other != types.end())
      return emitError(function->getLoc()) << "kernel JSON has no type " << *other;
  return Exporter(*function, files).run(module.getName().value_or(function->getName()));
}

// Each op is verified as it is added, so that an error points at the line that made it.

#include "Graph.h"

#include "Dialect/Limits.h"
#include "Dialect/Resources.h"
#include "Recipes.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace gk::python {

/// A larger constant is a resource, which MLIR neither hashes nor folds.
constexpr int64_t maxDenseElements = 256;

static Location locate(const Place &place, MLIRContext &context) {
  if (place.line == 0)
    return NameLoc::get(StringAttr::get(&context, place.name));
  return FileLineColLoc::get(&context, place.name, place.line, place.column);
}

static DictionaryAttr parseDictionary(StringRef text, MLIRContext &context) {
  return dyn_cast_or_null<DictionaryAttr>(parseAttribute(text, &context));
}

static ElementsAttr makeElements(ShapedType type, ArrayRef<char> bytes) {
  if (type.getNumElements() > maxDenseElements)
    return DenseResourceElementsAttr::get(type, "weights", copyToBlob(bytes));
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, SmallVector<bool>(bytes.begin(), bytes.end()));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

OpPrintingFlags getPrintingFlags(bool elide) {
  OpPrintingFlags flags;
  return elide ? flags.elideLargeElementsAttrs(maxDenseElements).elideLargeResourceString(0)
               : flags;
}

Graph::Graph(StringRef name, const Place &place) : context(std::make_shared<capi::Context>(name)) {
  context->use([&](MLIRContext &ir) {
    ir.loadDialect<GkDialect, func::FuncDialect>();
    Location location = locate(place, ir);
    module = ModuleOp::create(location);
    auto builder = OpBuilder::atBlockEnd(module->getBody());
    function = func::FuncOp::create(builder, location, name, builder.getFunctionType({}, {}));
    builder.setInsertionPointToEnd(function.addEntryBlock());
    func::ReturnOp::create(builder, location);
    return success();
  });
}

Graph::Id Graph::addInput(StringRef type, StringRef name, const Place &place) {
  context->use([&](MLIRContext &ir) {
    Type parsed = parseType(type, &ir);
    NamedAttrList attributes;
    if (!name.empty())
      attributes.set(GkDialect::nameAttr, StringAttr::get(&ir, name));
    if (!parsed ||
        failed(function.insertArgument(function.getNumArguments(), parsed,
                                       attributes.getDictionary(&ir), locate(place, ir))))
      return failure();
    values.push_back(function.getArguments().back());
    return success();
  });
  return values.size() - 1;
}

std::vector<Graph::Id> Graph::add(StringRef origin, const Place &place,
                                  function_ref<SmallVector<Value>(Builder &)> build) {
  std::vector<Id> ids;
  context->use([&](MLIRContext &ir) -> LogicalResult {
    Block &body = function.front();
    Operation *terminator = &body.back(), *previous = terminator->getPrevNode();
    Builder builder(OpBuilder(terminator), locate(place, ir), origin);
    SmallVector<Value> results = build(builder);
    auto added = llvm::make_range(previous ? ++previous->getIterator() : body.begin(),
                                  terminator->getIterator());
    auto isValid = [](Operation &op) {
      return succeeded(limits::checkIR(&op)) && succeeded(mlir::verify(&op));
    };
    if (!builder.getError().empty())
      emitError(builder.getLoc()) << "'" << origin << "' op " << builder.getError();
    if (!builder.getError().empty() || !llvm::all_of(added, isValid)) {
      while (terminator->getPrevNode() != previous)
        terminator->getPrevNode()->erase();
      return failure();
    }
    for (Value result : results) {
      ids.push_back(values.size());
      values.push_back(result);
    }
    return success();
  });
  return ids;
}

Graph::Id Graph::addConstant(StringRef type, ArrayRef<char> bytes, const Place &place) {
  auto build = [&](Builder &builder) -> SmallVector<Value> {
    auto parsed = llvm::cast<ShapedType>(parseType(type, builder.getLoc().getContext()));
    if (parsed.getNumElements() * getElementBytes(parsed.getElementType()) != std::ssize(bytes))
      capi::fail("a " + type.str() + " does not take " + std::to_string(bytes.size()) + " bytes");
    return {builder.constant(makeElements(parsed, bytes)).getValue()};
  };
  return add("gk.constant", place, build).front();
}

std::vector<Graph::Id> Graph::addOp(StringRef name, ArrayRef<std::vector<Id>> operands,
                                    StringRef attributes, ArrayRef<const char *> elements,
                                    const Place &place) {
  return add(("gk." + name).str(), place, [&](Builder &builder) {
    MLIRContext &ir = *builder.getLoc().getContext();
    Request request{.name = name, .attributes = parseDictionary(attributes, ir)};
    if (!request.attributes)
      capi::fail("cannot read the attributes " + attributes.str());
    for (const std::vector<Id> &ids : operands) {
      std::vector<Value> &group = request.operands.emplace_back();
      for (Id id : ids)
        group.push_back(getValue(id));
    }
    for (StringRef element : elements)
      request.elements.push_back(parseType(element, &ir));
    return create(builder, request);
  });
}

void Graph::addOutput(Id id, StringRef attributes) {
  context->use([&](MLIRContext &ir) {
    Value value = getValue(id);
    Operation &terminator = function.front().back();
    terminator.insertOperands(terminator.getNumOperands(), value);
    return function.insertResult(function.getNumResults(), value.getType(),
                                 parseDictionary(attributes, ir));
  });
}

OwningOpRef<ModuleOp> Graph::finish() {
  OwningOpRef<ModuleOp> copy = module->clone();
  Block &body = llvm::cast<func::FuncOp>(copy->getBody()->front()).front();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  if (failed(limits::checkIR(*copy)) || failed(mlir::verify(*copy)))
    return nullptr;
  return copy;
}

std::string Graph::print(bool elide) {
  std::string text;
  context->use([&](MLIRContext &) {
    OwningOpRef<ModuleOp> finished = finish();
    llvm::raw_string_ostream stream(text);
    if (finished)
      finished->print(stream, getPrintingFlags(elide));
    return success(finished.get());
  });
  return text;
}

capi::Source Graph::read(const char *const *options) {
  return capi::readSource(context, options,
                          [&](MLIRContext &, const OnnxOptions &) { return finish(); });
}

} // namespace gk::python

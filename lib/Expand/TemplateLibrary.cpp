// Reads a library of templates into the registry.

#include "Dialect/Spelling.h"
#include "Names.h"
#include "Template.h"

#include "Dialect/ErrorTrap.h"
#include "Dialect/Limits.h"
#include "Dialect/OpSupport.h"
#include "Expand/Expand.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace gk;

constexpr StringLiteral versionAttr = "gk.template_version";
constexpr StringLiteral expandsAttr = "gk.expands";
constexpr StringLiteral defaultsAttr = "gk.defaults";
constexpr StringLiteral requiresAttr = "gk.requires";
constexpr StringLiteral ignoresAttr = "gk.ignores";
constexpr StringLiteral widenAttr = "gk.widen";
constexpr StringLiteral attributeAttr = "gk.attribute";

/// The gk ops parse only ranked types, so each unranked one is respelt as rank 0, which also lets
/// it meet scalar constants. No column moves.
static std::string respellUnrankedTypes(StringRef source) {
  std::string text = source.str();
  constexpr std::string_view unranked = "tensor<*x", scalar = "tensor<  ";
  for (size_t at = text.find(unranked); at != std::string::npos; at = text.find(unranked, at))
    text.replace(at, unranked.size(), scalar);
  return text;
}

/// Refuses attributes in our namespace other than `known`.
static LogicalResult checkKeys(Location location, DictionaryAttr attributes,
                               ArrayRef<StringRef> known) {
  for (NamedAttribute attribute : attributes ? attributes.getValue() : ArrayRef<NamedAttribute>()) {
    StringRef name = attribute.getName();
    if (name.starts_with("gk.") && !llvm::is_contained(known, name))
      return emitError(location, describeUnknown("attribute", name, known));
    if (llvm::is_contained(known, "gk." + name.str()))
      emitWarning(location) << "'" << name << "' has no effect; did you mean 'gk." << name << "'?";
  }
  return success();
}

/// The value of a float constant in f64, read again from the text, or null if it has none such.
static ElementsAttr readUnrounded(ConstantOp constant, llvm::SourceMgr &text) {
  auto rounded = dyn_cast_if_present<DenseFPElementsAttr>(constant.getValueAttr());
  auto place = dyn_cast<FileLineColLoc>(constant.getLoc());
  if (!rounded || !place || constant->hasAttr(bindAttr))
    return nullptr;
  SMLoc start = text.FindLocForLineAndColumn(text.getMainFileID(), place.getLine(), 1);
  StringRef rest = StringRef(start.getPointer()).substr(place.getColumn() - 1);
  RankedTensorType type = llvm::cast<RankedTensorType>(rounded.getType())
                              .clone(Float64Type::get(constant.getContext()));
  std::string wide =
      llvm::formatv("dense<{0}> : {1}", rest.split("dense<").second.split('>').first, type);
  ErrorTrap trap(constant.getContext());
  auto exact =
      dyn_cast_if_present<DenseFPElementsAttr>(parseAttribute(wide, constant.getContext()));
  // A number that is given by its bits is another in f64.
  auto roundsTo = [&](Attribute number, Attribute narrow) {
    return convertElement(number, rounded.getElementType()) == narrow;
  };
  return exact &&
                 llvm::equal(exact.getValues<Attribute>(), rounded.getValues<Attribute>(), roundsTo)
             ? exact
             : nullptr;
}

static LogicalResult checkBody(Block &body) {
  auto isTensor = llvm::IsaPred<RankedTensorType>;
  for (BlockArgument argument : body.getArguments())
    if (!isTensor(argument.getType()))
      return emitError(argument.getLoc(), "a template's arguments must be tensors");
  for (Operation &op : body) {
    Location location = op.getLoc();
    if (op.getNumRegions() != 0 || op.getNumSuccessors() != 0 || isa<func::CallOp>(op) ||
        !llvm::all_of(op.getResultTypes(), isTensor))
      return emitError(location) << "a template holds only plain ops on tensors, unlike '"
                                 << op.getName() << "'";
    for (Value operand : op.getOperands())
      if (Operation *producer = operand.getDefiningOp();
          producer && !producer->isBeforeInBlock(&op))
        return emitError(location, "an operand is used before it is defined");
    if (failed(checkKeys(location, op.getDiscardableAttrDictionary(), {bindAttr})))
      return failure();
    if (!op.hasAttr(bindAttr))
      continue;
    auto bindings = op.getAttrOfType<DictionaryAttr>(bindAttr);
    if (!bindings)
      return emitError(location) << "'" << bindAttr << "' must be a dictionary";
    auto opaque = dyn_cast<OpaqueOp>(op);
    NamedAttrList held(opaque ? opaque.getOpAttrsAttr() : nullptr);
    for (NamedAttribute binding : bindings)
      if (!isa<StringAttr>(binding.getValue()) ||
          !(op.getAttr(binding.getName()) || held.get(binding.getName())))
        return emitError(location) << "to bind '" << binding.getName().getValue()
                                   << "', give it a placeholder value, and name its source in a "
                                      "string";
  }
  return success();
}

static LogicalResult checkOpName(func::FuncOp function) {
  auto opName = function->getAttrOfType<StringAttr>(expandsAttr);
  if (!opName)
    return emitError(function.getLoc())
           << "a template needs the name of its op, as '" << expandsAttr << " = \"Name\"'";
  auto ops = llvm::map_to_vector(listDialectOps(*function.getContext(), "gk"),
                                 [](RegisteredOperationName op) { return op.getStringRef(); });
  if (opName.getValue().starts_with("gk.") && !llvm::is_contained(ops, opName.getValue()))
    return emitError(function.getLoc(), describeUnknown("op", opName, ops));
  return success();
}

/// Reads what the template says of the attributes of its op, once it has those of its arguments.
static LogicalResult readAttributeRules(Operation *op, Template &result) {
  for (auto [key, dictionary] :
       {std::pair(defaultsAttr, &result.defaults), {requiresAttr, &result.required}}) {
    *dictionary = op->hasAttr(key) ? op->getAttrOfType<DictionaryAttr>(key)
                                   : DictionaryAttr::get(op->getContext());
    if (!*dictionary)
      return emitError(op->getLoc()) << "'" << key << "' must be a dictionary";
  }
  auto ignored = op->getAttrOfType<ArrayAttr>(ignoresAttr);
  if (op->hasAttr(ignoresAttr) && !(ignored && llvm::all_of(ignored, llvm::IsaPred<StringAttr>)))
    return emitError(op->getLoc()) << "'" << ignoresAttr << "' must be a list of strings";
  if (ignored)
    result.accepted.insert_range(ignored.getAsValueRange<StringAttr>());
  for (StringAttr name : result.argumentAttributes)
    if (name)
      result.accepted.insert(name.getValue());
  for (Operation &step : *result.body)
    for (NamedAttribute binding : NamedAttrList(step.getAttrOfType<DictionaryAttr>(bindAttr)))
      result.accepted.insert(llvm::cast<StringAttr>(binding.getValue()).getValue());
  return success();
}

/// A registered op has only the attributes that it declares.
static LogicalResult checkAttributeNames(Operation *op, const Template &read) {
  StringRef opName = op->getAttrOfType<StringAttr>(expandsAttr);
  auto known = RegisteredOperationName::lookup(opName, op->getContext());
  if (!known)
    return success();
  auto valid = llvm::to_vector_of<StringRef>(known->getAttributeNames());
  auto describe = [&](StringRef name) {
    return "for '" + opName.str() + "': " + describeUnknown("attribute", name, valid);
  };
  for (NamedAttribute attribute : read.required)
    if (!llvm::is_contained(valid, attribute.getName().getValue()))
      return emitError(op->getLoc(), describe(attribute.getName()));
  // Version 1 admits these, where only a default can give them a value.
  for (StringRef name : read.accepted.keys())
    if (!llvm::is_contained(valid, name))
      emitWarning(op->getLoc(), describe(name));
  return success();
}

static FailureOr<Template> readTemplate(Operation *op, llvm::SourceMgr &text) {
  Location location = op->getLoc();
  auto function = dyn_cast<func::FuncOp>(op);
  if (!function || op->getNumRegions() != 1 || failed(function.verifyInvariantsImpl()))
    return emitError(location, "a library holds only functions");
  Region &region = function.getBody();
  if (!region.hasOneBlock() || region.front().empty() ||
      !isa<func::ReturnOp>(region.front().back()))
    return emitError(location, "a template needs one block, which ends in 'return'");
  if (failed(checkKeys(location, op->getDiscardableAttrDictionary(),
                       {expandsAttr, defaultsAttr, requiresAttr, ignoresAttr, widenAttr})) ||
      failed(checkOpName(function)) || failed(checkBody(region.front())))
    return failure();

  Template result;
  result.body = &region.front();
  for (auto constant : region.getOps<ConstantOp>())
    if (ElementsAttr exact = readUnrounded(constant, text))
      result.unrounded[constant] = exact;
  auto widens = op->getAttrOfType<BoolAttr>(widenAttr);
  if (op->hasAttr(widenAttr) && !widens)
    return emitError(location) << "'" << widenAttr << "' must be true or false";
  result.widens = !widens || widens.getValue();

  result.argumentAttributes.resize(region.getNumArguments());
  if (ArrayAttr dictionaries = function.getArgAttrsAttr())
    for (auto [name, dictionary] :
         llvm::zip(result.argumentAttributes, dictionaries.getAsRange<DictionaryAttr>())) {
      if (failed(checkKeys(location, dictionary, {attributeAttr})))
        return failure();
      name = dictionary.getAs<StringAttr>(attributeAttr);
      if (!name && dictionary.contains(attributeAttr))
        return emitError(location) << "'" << attributeAttr << "' must be a string";
    }
  if (failed(readAttributeRules(op, result)) || failed(checkAttributeNames(op, result)))
    return failure();
  return result;
}

LogicalResult gk::addTemplates(ExpanderRegistry &registry, StringRef path, MLIRContext &context) {
  Location start = FileLineColLoc::get(&context, path, 1, 1);
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return emitError(UnknownLoc::get(&context))
           << path << ": cannot read the template library: " << file.getError().message();
  FailureOr<llvm::MemoryBufferRef> text = limits::checkText(**file, context);
  if (failed(text))
    return failure();
  context.loadDialect<GkDialect, func::FuncDialect>();
  llvm::SourceMgr source;
  source.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(respellUnrankedTypes(text->getBuffer()), path), SMLoc());
  auto library = std::make_shared<OwningOpRef<ModuleOp>>(
      parseSourceFile<ModuleOp>(source, ParserConfig(&context, /*verifyAfterParse=*/false)));
  if (!*library)
    return failure();
  Operation *module = library->get();
  auto version = module->getAttrOfType<IntegerAttr>(versionAttr);
  if (!version || version.getValue() != 1 || module->getNumRegions() != 1)
    return emitError(start) << "a library must be a 'module attributes {" << versionAttr
                            << " = 1}', the only version that this release reads";
  for (NamedAttribute attribute : module->getDiscardableAttrs())
    if (StringRef name = attribute.getName(); name.starts_with("gk.") && name != versionAttr)
      emitWarning(start) << "'" << name << "' has no effect on a module";

  // The registry changes only if every template is sound. Within the file, earlier ones come first.
  SmallVector<std::pair<func::FuncOp, Template>> templates;
  for (Operation &op : module->getRegion(0).getOps()) {
    FailureOr<Template> read = readTemplate(&op, source);
    if (failed(read))
      return failure();
    read->library = library;
    templates.emplace_back(llvm::cast<func::FuncOp>(op), std::move(*read));
  }
  ExpanderRegistry extended = registry;
  for (auto &[function, expander] : llvm::reverse(templates)) {
    auto opName = function->getAttrOfType<StringAttr>(expandsAttr);
    extended.addExample(opName, expander.getExample());
    extended.add(opName, function.getName(), std::move(expander), Precedence::First);
    if (!extended.getError().empty())
      return emitError(function.getLoc(), extended.getError());
  }
  registry = std::move(extended);
  return success();
}

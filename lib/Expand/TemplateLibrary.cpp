// Reads a library of templates into the registry.

#include "Spelling.h"
#include "Template.h"

#include "Dialect/Limits.h"
#include "Expand/Expand.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace gk;

constexpr StringLiteral versionAttr = "gk.template_version";
constexpr StringLiteral expandsAttr = "gk.expands";
constexpr StringLiteral defaultsAttr = "gk.defaults";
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
  for (NamedAttribute attribute : attributes ? attributes.getValue() : ArrayRef<NamedAttribute>())
    if (StringRef name = attribute.getName();
        name.starts_with("gk.") && !llvm::is_contained(known, name))
      return emitError(location, describeUnknown("attribute", name, known));
  return success();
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
    for (NamedAttribute binding : bindings)
      if (!isa<StringAttr>(binding.getValue()) || !op.getAttr(binding.getName()))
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
  auto ops = llvm::map_to_vector(function.getContext()->getRegisteredOperationsByDialect("gk"),
                                 [](RegisteredOperationName op) { return op.getStringRef(); });
  if (opName.getValue().starts_with("gk.") && !llvm::is_contained(ops, opName.getValue()))
    return emitError(function.getLoc(), describeUnknown("op", opName, ops));
  return success();
}

static FailureOr<Template> readTemplate(Operation *op) {
  Location location = op->getLoc();
  auto function = dyn_cast<func::FuncOp>(op);
  if (!function || op->getNumRegions() != 1 || failed(function.verifyInvariantsImpl()))
    return emitError(location, "a library holds only functions");
  Region &region = function.getBody();
  if (!region.hasOneBlock() || region.front().empty() ||
      !isa<func::ReturnOp>(region.front().back()))
    return emitError(location, "a template needs one block, which ends in 'return'");
  if (failed(checkKeys(location, op->getDiscardableAttrDictionary(),
                       {expandsAttr, defaultsAttr, widenAttr})) ||
      failed(checkOpName(function)) || failed(checkBody(region.front())))
    return failure();

  Template result{.body = &region.front()};
  result.defaults = op->getAttrOfType<DictionaryAttr>(defaultsAttr);
  auto widens = op->getAttrOfType<BoolAttr>(widenAttr);
  if ((op->hasAttr(defaultsAttr) && !result.defaults) || (op->hasAttr(widenAttr) && !widens))
    return emitError(location) << "'" << defaultsAttr << "' must be a dictionary, and '"
                               << widenAttr << "' true or false";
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
  auto library = std::make_shared<OwningOpRef<ModuleOp>>(
      parseSourceString<ModuleOp>(respellUnrankedTypes(text->getBuffer()),
                                  ParserConfig(&context, /*verifyAfterParse=*/false), path));
  if (!*library)
    return failure();
  Operation *module = library->get();
  auto version = module->getAttrOfType<IntegerAttr>(versionAttr);
  if (!version || version.getValue() != 1 || module->getNumRegions() != 1)
    return emitError(start) << "a library must be a 'module attributes {" << versionAttr
                            << " = 1}', the only version that this release reads";

  // The registry changes only if every template is sound. Within the file, earlier ones come first.
  SmallVector<std::pair<func::FuncOp, Template>> templates;
  for (Operation &op : module->getRegion(0).getOps()) {
    FailureOr<Template> read = readTemplate(&op);
    if (failed(read))
      return failure();
    read->library = library;
    templates.emplace_back(llvm::cast<func::FuncOp>(op), std::move(*read));
  }
  ExpanderRegistry extended = registry;
  for (auto &[function, expander] : llvm::reverse(templates)) {
    extended.add(function->getAttrOfType<StringAttr>(expandsAttr), function.getName(),
                 std::move(expander), Precedence::First);
    if (!extended.getError().empty())
      return emitError(function.getLoc(), extended.getError());
  }
  registry = std::move(extended);
  return success();
}

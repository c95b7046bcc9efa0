// Decides whether a template was written for an op.

#include "Template.h"
#include "TemplateAttributes.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

static StringRef describeKind(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element))
    return "floats";
  if (isa<ComplexType>(element))
    return "complex numbers";
  return element.isInteger(1) ? "booleans" : "integers";
}

static std::string compareTypes(StringRef role, TypeRange written, TypeRange actual) {
  if (written.size() != actual.size())
    return llvm::formatv("the template has {0} {1}s, but the op has {2}", written.size(), role,
                         actual.size());
  for (auto [place, own, other] : llvm::enumerate(written, actual)) {
    if (!isa<RankedTensorType>(other))
      return llvm::formatv("{0} {1} is {2}, not a ranked tensor", role, place, other);
    if (describeKind(own) != describeKind(other))
      return llvm::formatv("the template is for {0}, but {1} {2} is {3}", describeKind(own), role,
                           place, other);
  }
  return "";
}

static std::string compareShapes(TypeRange written, TypeRange operands) {
  for (auto [place, own, other] : llvm::enumerate(written, operands))
    if (llvm::cast<RankedTensorType>(own).getRank() > 0 &&
        failed(verifyCompatibleShape(own, other)))
      return llvm::formatv("the template is for {0}, but operand {1} is {2}", own, place, other);
  return "";
}

/// The word by which a gk op prints a member of an enumeration, or else the attribute itself.
static Attribute spell(Operation *op, StringRef name, Attribute value) {
  if (!value || !isa_and_present<GkDialect>(op->getDialect()))
    return value;
  if (auto combiner = dyn_cast<CombinerAttr>(value); combiner && name == "combiner")
    return StringAttr::get(op->getContext(), stringifyCombiner(combiner.getValue()));
  if (auto predicate = dyn_cast<ComparisonAttr>(value); predicate && name == "predicate")
    return StringAttr::get(op->getContext(), stringifyComparison(predicate.getValue()));
  return value;
}

static std::string compareAttributes(const Template &source, Operation *op) {
  NamedAttrList attributes = templates::getAttributes(op), assumed(source.required);
  // A default that the body does not read is the value that the body was written for.
  for (NamedAttribute fallback : source.defaults)
    if (!source.accepted.contains(fallback.getName()) && !assumed.get(fallback.getName()))
      assumed.push_back(fallback);
  for (NamedAttribute wanted : assumed) {
    StringRef name = wanted.getName();
    Attribute value = spell(op, name, attributes.get(name));
    value = value ? value : source.defaults.get(name);
    if (!value)
      return llvm::formatv("the template requires the attribute '{0}', which the op lacks", name);
    if (!templates::isSameValue(value, wanted.getValue()))
      return llvm::formatv("the template is for '{0}' = {1}, but the op has {2}", name,
                           wanted.getValue(), value);
  }
  for (NamedAttribute setting : templates::findSettings(op))
    if (!source.accepted.contains(setting.getName()) && !assumed.get(setting.getName()))
      return llvm::formatv("the op has the attribute '{0}', which the template does not read, and "
                           "names in neither 'gk.requires' nor 'gk.ignores'",
                           setting.getName().getValue());
  return "";
}

std::string Template::findMisfit(Operation *op) const {
  SmallVector<Type> operands;
  for (auto [type, attribute] : llvm::zip(body->getArgumentTypes(), argumentAttributes))
    if (!attribute)
      operands.push_back(type);
  std::string misfit = compareTypes("operand", operands, op->getOperandTypes());
  if (misfit.empty())
    misfit = compareShapes(operands, op->getOperandTypes());
  if (misfit.empty())
    misfit = compareTypes("result", body->back().getOperandTypes(), op->getResultTypes());
  return misfit.empty() ? compareAttributes(*this, op) : misfit;
}

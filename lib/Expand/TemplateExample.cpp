// Makes up an op that a template fits.

#include "Template.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

/// A rank in which the axes that the body names exist.
static int64_t findTemplateRank(Block &body) {
  constexpr int64_t maxRank = 8;
  int64_t rank = 2;
  for (Operation &op : body) {
    if (auto order = op.getAttrOfType<DenseI64ArrayAttr>("permutation"))
      return std::min(order.size(), maxRank);
    if (auto axes = op.getAttrOfType<DenseI64ArrayAttr>("axes"))
      for (int64_t axis : axes.asArrayRef())
        if (axis >= -maxRank && axis < maxRank)
          rank = std::max(rank, axis < 0 ? -axis : axis + 1);
  }
  return rank;
}

/// The declared shape, or else one of that rank. Every open size is the same, so that all fit.
static std::string describeExampleType(Type declared, int64_t rank) {
  auto type = llvm::cast<RankedTensorType>(declared);
  std::string text;
  for (int64_t size :
       type.getRank() > 0 ? Shape(type.getShape()) : Shape(rank, ShapedType::kDynamic))
    text += std::to_string(ShapedType::isStatic(size) ? size : 6) + "x";
  return llvm::formatv("{0}{1}", text, type.getElementType());
}

Example Template::getExample() const {
  Example example{.results = {}, .isTentative = true};
  int64_t rank = findTemplateRank(*body);
  NamedAttrList fixed(required);
  auto addUnknown = [&](StringRef name) {
    if (!required.contains(name) && !llvm::is_contained(example.unknowns, name))
      example.unknowns.emplace_back(name);
  };
  for (auto [type, attribute] : llvm::zip(body->getArgumentTypes(), argumentAttributes)) {
    if (!attribute)
      example.operands.push_back(describeExampleType(type, rank));
    else if (getElementTypeOrSelf(type).isFloat() &&
             !isa_and_present<ArrayAttr>(defaults.get(attribute)))
      addUnknown(attribute);
  }
  for (Type type : body->back().getOperandTypes())
    example.results.push_back(describeExampleType(type, rank));

  mlir::Builder builder(required.getContext());
  for (Operation &op : *body) {
    for (NamedAttribute binding : NamedAttrList(op.getAttrOfType<DictionaryAttr>(bindAttr))) {
      StringRef own = binding.getName(), name = llvm::cast<StringAttr>(binding.getValue());
      Attribute placeholder = op.getAttr(own), usual = defaults.get(name);
      bool isList = usual ? !isa<IntegerAttr>(usual) : name == "axes";
      if (isa_and_present<FloatAttr>(placeholder))
        addUnknown(name);
      else if (required.contains(name) || !placeholder)
        continue;
      else if (own == "axes" && isList)
        fixed.set(name, builder.getDenseI64ArrayAttr(-1));
      else
        fixed.set(name,
                  own == "axes" || own == "axis" ? builder.getI64IntegerAttr(-1) : placeholder);
    }
  }
  std::string text = llvm::formatv("{0}", fixed.getDictionary(builder.getContext()));
  example.attributes = text.substr(1, text.size() - 2);
  return example;
}

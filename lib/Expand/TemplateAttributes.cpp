// Reads, converts and compares the attributes of an op that a template expands.

#include "TemplateAttributes.h"

#include "Dialect/ExactNumbers.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace gk;

/// The numbers in an attribute that is a number or a list of them.
static std::optional<SmallVector<Attribute>> listNumbers(Attribute attribute) {
  SmallVector<Attribute> numbers{attribute};
  mlir::Builder builder(attribute.getContext());
  if (isa<UnitAttr>(attribute))
    return listNumbers(builder.getBoolAttr(true));
  if (auto list = dyn_cast<ArrayAttr>(attribute))
    numbers.assign(list.begin(), list.end());
  else if (auto integers = dyn_cast<DenseI64ArrayAttr>(attribute))
    return listNumbers(builder.getI64ArrayAttr(integers));
  else if (auto reals = dyn_cast<DenseF64ArrayAttr>(attribute))
    return listNumbers(builder.getF64ArrayAttr(reals));
  if (!llvm::all_of(numbers, llvm::IsaPred<IntegerAttr, FloatAttr>))
    return std::nullopt;
  return numbers;
}

int64_t gk::templates::toInteger(Attribute number) {
  auto integer = llvm::cast<IntegerAttr>(number);
  const APInt &bits = integer.getValue();
  return (isUnsigned(integer.getType()) ? bits.zextOrTrunc(64) : bits.sextOrTrunc(64))
      .getSExtValue();
}

double gk::templates::toReal(Attribute number) {
  auto real = dyn_cast<FloatAttr>(number);
  return real ? real.getValueAsDouble() : static_cast<double>(toInteger(number));
}

Attribute gk::templates::convertLike(Attribute placeholder, Attribute source) {
  std::optional<SmallVector<Attribute>> numbers = listNumbers(source);
  if (!numbers || isa<UnitAttr>(placeholder))
    return source.getTypeID() == placeholder.getTypeID() ? source : nullptr;
  bool areIntegers = llvm::all_of(*numbers, llvm::IsaPred<IntegerAttr>);
  if (isa<DenseI64ArrayAttr>(placeholder) && areIntegers)
    return DenseI64ArrayAttr::get(source.getContext(), llvm::map_to_vector(*numbers, toInteger));
  if (numbers->size() != 1)
    return nullptr;
  if (auto real = dyn_cast<FloatAttr>(placeholder))
    return FloatAttr::get(real.getType(), toReal(numbers->front()));
  auto integer = dyn_cast<IntegerAttr>(placeholder);
  if (!integer || !areIntegers || !holdsExactly(integer.getType(), numbers->front()))
    return nullptr;
  int64_t value = toInteger(numbers->front());
  return IntegerAttr::get(integer.getType(), integer.getType().isInteger(1) ? value != 0 : value);
}

ElementsAttr gk::templates::toElements(Attribute attribute) {
  if (auto elements = dyn_cast<ElementsAttr>(attribute))
    return elements;
  std::optional<SmallVector<Attribute>> numbers = listNumbers(attribute);
  if (!numbers)
    return nullptr;
  mlir::Builder builder(attribute.getContext());
  Shape shape(isa<IntegerAttr, FloatAttr, UnitAttr>(attribute) ? 0 : 1, std::ssize(*numbers));
  if (llvm::all_of(*numbers, llvm::IsaPred<IntegerAttr>))
    return DenseElementsAttr::get(RankedTensorType::get(shape, builder.getI64Type()),
                                  ArrayRef<int64_t>(llvm::map_to_vector(*numbers, toInteger)));
  return DenseElementsAttr::get(RankedTensorType::get(shape, builder.getF64Type()),
                                ArrayRef<double>(llvm::map_to_vector(*numbers, toReal)));
}

/// Files hold reals in f32, and a library spells them in f64.
static bool isSameNumber(Attribute lhs, Attribute rhs) {
  if (isa<IntegerAttr>(lhs) && isa<IntegerAttr>(rhs))
    return templates::toInteger(lhs) == templates::toInteger(rhs);
  double a = templates::toReal(lhs), b = templates::toReal(rhs);
  return a == b || a == static_cast<float>(b) || b == static_cast<float>(a);
}

bool gk::templates::isSameValue(Attribute lhs, Attribute rhs) {
  std::optional<SmallVector<Attribute>> first = listNumbers(lhs), second = listNumbers(rhs);
  return lhs == rhs || (first && second && llvm::equal(*first, *second, isSameNumber));
}

NamedAttrList gk::templates::getAttributes(Operation *op) {
  NamedAttrList attributes(op->getAttrDictionary());
  Attribute own = op->isRegistered() ? nullptr : op->getPropertiesAsAttribute();
  if (auto opaque = dyn_cast<OpaqueOp>(op)) {
    attributes.assign(op->getDiscardableAttrDictionary().getValue());
    own = opaque.getOpAttrsAttr();
  }
  if (auto dictionary = dyn_cast_if_present<DictionaryAttr>(own))
    for (NamedAttribute attribute : dictionary)
      attributes.set(attribute.getName(), attribute.getValue());
  return attributes;
}

SmallVector<NamedAttribute> gk::templates::findSettings(Operation *op) {
  auto settings = llvm::to_vector_of<NamedAttribute>(getAttributes(op));
  if (op->isRegistered() && !isa<OpaqueOp>(op)) {
    OwningOpRef<Operation *> plain = Operation::create(OperationState(op->getLoc(), op->getName()));
    llvm::erase_if(settings, [&](NamedAttribute attribute) {
      // Flags only permit what the exact result satisfies too.
      return !op->getInherentAttr(attribute.getName()) ||
             attribute.getName().getValue().ends_with("SegmentSizes") ||
             isa<arith::FastMathFlagsAttr, arith::IntegerOverflowFlagsAttr>(attribute.getValue()) ||
             plain.get()->getAttr(attribute.getName()) == attribute.getValue();
    });
    return settings;
  }
  // An attribute with the prefix of another dialect is that dialect's business.
  llvm::erase_if(settings, [&](NamedAttribute attribute) {
    auto [dialect, rest] = attribute.getName().getValue().split('.');
    return !rest.empty() && op->getDiscardableAttr(attribute.getName()) &&
           (isa<OpaqueOp>(op) || dialect != op->getName().getDialectNamespace());
  });
  return settings;
}

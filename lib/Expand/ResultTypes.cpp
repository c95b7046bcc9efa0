// A template's signature gives the element types, and an instance that is thrown away the shapes.

#include "ResultTypes.h"

#include "Dialect/OpSupport.h"
#include "Template.h"
#include "gk/Dialect/ShapeOps.h"

using namespace mlir;
using namespace gk;

/// What the types that a template returns stand for, before widening. They have rank 0.
static SmallVector<Type> resolveReturnedTypes(const Template &source, ValueRange operands) {
  DenseMap<Type, Type> elements;
  auto operand = operands.begin();
  for (auto [argument, attribute] :
       llvm::zip(source.body->getArguments(), source.argumentAttributes))
    if (!attribute && operand != operands.end())
      elements.try_emplace(getElementTypeOrSelf(argument), getElementTypeOrSelf(*operand++));
  return llvm::map_to_vector(source.body->back().getOperands(), [&](Value result) -> Type {
    Type element = getElementTypeOrSelf(result);
    return RankedTensorType::get({}, elements.lookup_or(element, element));
  });
}

llvm::Expected<SmallVector<RankedTensorType>>
gk::inferResultTypes(const ExpanderRegistry &registry, StringRef name, ValueRange operands,
                     DictionaryAttr attributes, Location location) {
  std::string reason = "no template defines the op";
  for (const Expander &expander : registry.lookup(name)) {
    const auto *source = expander.function.target<Template>();
    if (!source)
      continue;
    Block scratch;
    OpBuilder ir(location.getContext());
    ir.setInsertionPointToEnd(&scratch);
    auto op = OpaqueOp::create(ir, location, resolveReturnedTypes(*source, operands), name,
                               operands, attributes);
    Emitter emit(ir, op);
    Expansion expansion = (*source)(op, emit);
    if (!expansion.getRefusal() && emit.getError().empty())
      return llvm::map_to_vector(expansion.getResults(), [](Tensor x) { return x.getType(); });
    reason = expansion.getRefusal().value_or(emit.getError().str());
  }
  return llvm::createStringError(reason);
}

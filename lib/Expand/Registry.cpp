// The expander registry, and the emitter that expanders build with.

#include "gk/Expand/Registry.h"

#include "gk/Dialect/ShapeOps.h"

using namespace mlir;
using namespace gk;

StringRef gk::getRegistryName(Operation *op) {
  if (auto opaque = dyn_cast<OpaqueOp>(op))
    return opaque.getOpName();
  return op->getName().getStringRef();
}

Emitter::Emitter(const OpBuilder &ir, Operation *op)
    : Builder(ir, op->getLoc(), getRegistryName(op)), op(op) {}

Expansion Emitter::narrow(ArrayRef<Tensor> results) {
  Expansion expansion(results);
  for (auto [result, type] : llvm::zip(expansion.results, op->getResultTypes()))
    if (result)
      result = gk::cast(result, getElementTypeOrSelf(type));
  return expansion;
}

Expansion Emitter::decline(const Twine &reason) {
  Expansion expansion;
  expansion.refusal = reason.str();
  return expansion;
}

void ExpanderRegistry::add(StringRef opName, StringRef name, Expander::Function function,
                           Precedence precedence) {
  std::vector<Expander> &list = expanders[opName.str()];
  if (llvm::any_of(list, [&](const Expander &other) { return other.name == name; })) {
    if (error.empty())
      error = ("'" + opName + "' already has an expander named '" + name + "'").str();
    return;
  }
  list.insert(precedence == Precedence::First ? list.begin() : list.end(),
              {name.str(), std::move(function)});
}

SmallVector<StringRef> ExpanderRegistry::getOpNames() const {
  return llvm::to_vector_of<StringRef>(llvm::make_first_range(expanders));
}

ArrayRef<Expander> ExpanderRegistry::lookup(StringRef opName) const {
  auto found = expanders.find(opName);
  return found == expanders.end() ? ArrayRef<Expander>() : ArrayRef(found->second);
}

void ExpanderRegistry::print(raw_ostream &stream) const {
  for (const auto &[opName, list] : expanders) {
    stream << opName << ": ";
    llvm::interleaveComma(list, stream, [&](const Expander &expander) { stream << expander.name; });
    stream << "\n";
  }
}
